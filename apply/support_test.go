package apply_test

import (
	"context"
	"net/http"
	"path"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apply"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

var shared = tc.Shared(tc.Options{})

type want = events.Want

// A scenario is a namespace of its own on the shared cluster, reached through a proxy.
type scenario struct {
	*tc.Cluster
	t     *testing.T
	ns    string
	proxy *tc.Proxy
	cfg   *rest.Config
}

func newScenario(t *testing.T) *scenario {
	t.Parallel()
	c := shared(t)
	p := c.Proxy(t)
	return &scenario{Cluster: c, t: t, ns: c.Namespace(t), proxy: p, cfg: p.Config()}
}

func (s *scenario) objects(documents []string) (objects []manifest.Object) {
	for i, document := range documents {
		objects = append(objects, manifest.Object{Unstructured: tc.Parse(s.t, document), Source: manifest.Source{File: "in.yaml", Line: i + 1}})
	}
	return objects
}

func (s *scenario) apply(opts apply.Options, documents ...string) *events.Run {
	objects := s.objects(documents)
	opts.Namespace = s.ns
	cfg := s.cfg
	return events.Start(s.t, opts.Wait, func(ctx context.Context, w wait.Options) (wait.Report, error) {
		opts.Wait = w
		return apply.Run(ctx, cfg, objects, opts)
	})
}

func (s *scenario) run(documents ...string) *events.Run {
	return s.apply(apply.Options{}, documents...)
}

func (s *scenario) live(document string) *unstructured.Unstructured {
	s.t.Helper()
	obj, err := s.Get(s.t, s.ns, document)
	tc.Must(s.t, err)
	return obj
}

func (s *scenario) data(document string) map[string]string {
	s.t.Helper()
	data, _, err := unstructured.NestedStringMap(s.live(document).Object, "data")
	tc.Must(s.t, err)
	return data
}

func (s *scenario) absent(namespace string, documents ...string) {
	s.t.Helper()
	for _, document := range documents {
		if _, err := s.Get(s.t, namespace, document); !apierrors.IsNotFound(err) {
			s.t.Errorf("got %v, want no %s", err, document)
		}
	}
}

func isWrite(r tc.Request) bool { return r.Method != http.MethodGet && !isDryRun(r) }

func isDryRun(r tc.Request) bool { return r.Query.Has("dryRun") }

func isDelete(r tc.Request) bool { return r.Method == http.MethodDelete && !isDryRun(r) }

// written returns the resources that were written to, in order, without repeats in a row.
func (s *scenario) written() []string {
	var resources []string
	for _, r := range s.proxy.Requests(isWrite) {
		resources = append(resources, path.Base(path.Dir(r.Path)))
	}
	return slices.Compact(resources)
}

func dependsOn(document, reference string) string {
	return tc.Annotate(document, "config.kubernetes.io/depends-on", reference)
}

// webhook returns a webhook configuration for the Secrets in one namespace. client is its clientConfig.
func webhook(namespace, client string) string {
	return `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: ` + namespace + `},
		webhooks: [{name: guard.example.com, sideEffects: None, admissionReviewVersions: [v1], timeoutSeconds: 5, clientConfig: ` + client + `,
		namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ` + namespace + `}},
		rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [secrets]}]}]}`
}

// noService is a webhook's client whose Service does not exist, so that nothing is dialled.
const noService = "{service: {namespace: default, name: absent}}"
