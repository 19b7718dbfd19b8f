package server

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/upyet/upyet/fleet"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

const (
	asList  = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
	asTable = "application/json;as=Table;g=meta.k8s.io;v=v1"
)

var (
	bare          = tc.Options{NoControllers: true, NoNode: true}
	first, second = tc.Shared(bare), tc.Shared(bare)
)

// A site is a member behind a proxy.
type site struct {
	*tc.Cluster
	proxy *tc.Proxy
	name  string
	kind  tc.CRD
}

func (s site) truth(t *testing.T, selector string) tc.Facts {
	return s.Facts(t, s.name, s.kind, "", selector)
}

func (s site) add(t *testing.T, names ...string) {
	for _, name := range names {
		s.Apply(t, "default", s.kind.Object(name))
	}
}

// A rig is a Server for two members, which serve one kind as v1 and as v2.
type rig struct {
	*Server
	t    *testing.T
	a, b site
	// path is that of the kind, after the cluster's.
	path string
	stop func()
}

func newRig(t *testing.T, opts Options) *rig {
	kind := tc.NewCRD("Cache")
	r := &rig{t: t, path: "/apis/" + kind.Group + "/v1/caches"}
	r.a = site{first(t), first(t).Proxy(t), "a", kind}
	kind.Versions = []string{"v2"}
	r.b = site{second(t), second(t).Proxy(t), "arn:aws:eks:cluster/b", kind}
	r.a.Install(t, r.a.kind)
	r.b.Install(t, r.b.kind)
	r.start(opts)
	return r
}

func (r *rig) start(opts Options) {
	r.Server, r.stop = running(r.t, opts, fleet.Member{Name: r.a.name, Config: r.a.proxy.Config()}, fleet.Member{Name: r.b.name, Config: r.b.proxy.Config()})
}

func running(t *testing.T, opts Options, members ...fleet.Member) (s *Server, stop func()) {
	s, err := Listen(members, opts)
	tc.Must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := s.Run(ctx); err != nil {
			t.Error(err)
		}
	})
	stop = func() { cancel(); serving.Wait() }
	t.Cleanup(stop)
	return s, stop
}

func (r *rig) truth(selector string) tc.Facts {
	return tc.Merge(r.a.truth(r.t, selector), r.b.truth(r.t, selector))
}

// config is that of a context of the Server's kubeconfig; with no name, the current one.
func (r *rig) config(context string) *rest.Config {
	cfg, err := clientcmd.NewNonInteractiveClientConfig(*r.Kubeconfig(""), context, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	tc.Must(r.t, err)
	cfg.QPS, cfg.WarningHandler = -1, rest.NoWarnings{}
	return cfg
}

func (r *rig) client(context string) metadata.Getter {
	return metadata.NewForConfigOrDie(r.config(context)).Resource(schema.GroupVersionResource{Group: r.a.kind.Group, Version: "v1", Resource: "caches"})
}

func (r *rig) list(opts metav1.ListOptions) *metav1.PartialObjectMetadataList {
	r.t.Helper()
	list, err := r.client("").List(r.t.Context(), opts)
	tc.Must(r.t, err)
	return list
}

func factsOf(list *metav1.PartialObjectMetadataList) tc.Facts {
	facts := tc.Facts{}
	for i := range list.Items {
		facts.Add(&list.Items[i])
	}
	return facts
}

// open sends a request with the token, unless the headers, which come in pairs, replace that.
func (r *rig) open(method, path string, headers ...string) (code int, header http.Header, body io.Reader) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), tc.Limit)
	r.t.Cleanup(cancel)
	req, err := http.NewRequestWithContext(ctx, method, r.URL()+path, nil)
	tc.Must(r.t, err)
	req.Header.Set("Accept", asList)
	req.Header.Set("Authorization", "Bearer "+r.token)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	client, err := rest.HTTPClientFor(rest.AnonymousClientConfig(r.config("")))
	tc.Must(r.t, err)
	resp, err := client.Do(req)
	tc.Must(r.t, err)
	r.t.Cleanup(func() { _ = resp.Body.Close() })
	return resp.StatusCode, resp.Header, resp.Body
}

func (r *rig) get(path string, headers ...string) (code int, header http.Header, body string) {
	r.t.Helper()
	code, header, stream := r.open(http.MethodGet, path, headers...)
	data, err := io.ReadAll(stream)
	tc.Must(r.t, err)
	return code, header, string(data)
}

type wireEvent struct {
	Type   watch.EventType
	Object struct {
		metav1.ObjectMeta `json:"metadata"`
		Code              int
	}
}

// events starts a watch of all members, and gives a function that reads its next event.
func (r *rig) events(query string) func() wireEvent {
	r.t.Helper()
	code, _, body := r.open(http.MethodGet, "/clusters/*"+r.path+"?watch=true&"+query)
	if code != http.StatusOK {
		r.t.Fatalf("the watch got %d", code)
	}
	decoder := json.NewDecoder(body)
	return func() (e wireEvent) {
		r.t.Helper()
		tc.Must(r.t, decoder.Decode(&e))
		return e
	}
}

func groupResource(kind tc.CRD) schema.GroupResource {
	return schema.GroupResource{Group: kind.Group, Resource: kind.Plural()}
}
