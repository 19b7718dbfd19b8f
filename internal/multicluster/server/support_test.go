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

// A fixture is a Server for two members, which serve one kind as v1 and as v2.
type fixture struct {
	*Server
	t    *testing.T
	a, b *tc.Member
	// path is the kind's path, without the cluster prefix.
	path string
	stop func()
}

func newFixture(t *testing.T, opts Options) *fixture {
	kind := tc.NewCRD("Cache")
	f := &fixture{t: t, path: "/apis/" + kind.Group + "/v1/caches"}
	f.a = tc.NewMember(t, "a", first(t), kind)
	kind.Versions = []string{"v2"}
	f.b = tc.NewMember(t, "arn:aws:eks:cluster/b", second(t), kind)
	f.start(opts)
	return f
}

func (f *fixture) start(opts Options) {
	f.Server, f.stop = startServer(f.t, opts, fleet.Member{Name: f.a.Name, Config: f.a.Proxy.Config()}, fleet.Member{Name: f.b.Name, Config: f.b.Proxy.Config()})
}

func startServer(t *testing.T, opts Options, members ...fleet.Member) (s *Server, stop func()) {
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

func (f *fixture) objects(selector string) tc.Snapshot {
	return tc.Merge(f.a.Objects(f.t, selector), f.b.Objects(f.t, selector))
}

// config returns the configuration for a context of the Server's kubeconfig, or for the current one.
func (f *fixture) config(context string) *rest.Config {
	cfg, err := clientcmd.NewNonInteractiveClientConfig(*f.Kubeconfig(""), context, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	tc.Must(f.t, err)
	cfg.QPS, cfg.WarningHandler = -1, rest.NoWarnings{}
	return cfg
}

func (f *fixture) client(context string) metadata.Getter {
	return metadata.NewForConfigOrDie(f.config(context)).Resource(schema.GroupVersionResource{Group: f.a.CRD.Group, Version: "v1", Resource: "caches"})
}

func (f *fixture) list(opts metav1.ListOptions) *metav1.PartialObjectMetadataList {
	f.t.Helper()
	list, err := f.client("").List(f.t.Context(), opts)
	tc.Must(f.t, err)
	return list
}

func snapshotOf(list *metav1.PartialObjectMetadataList) tc.Snapshot {
	objects := tc.Snapshot{}
	for i := range list.Items {
		objects.Add(&list.Items[i])
	}
	return objects
}

// open sends a request with the token. headers are name and value pairs that override the defaults.
func (f *fixture) open(method, path string, headers ...string) (code int, header http.Header, body io.Reader) {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(f.t.Context(), tc.Limit)
	f.t.Cleanup(cancel)
	req, err := http.NewRequestWithContext(ctx, method, f.URL()+path, nil)
	tc.Must(f.t, err)
	req.Header.Set("Accept", asList)
	req.Header.Set("Authorization", "Bearer "+f.token)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	client, err := rest.HTTPClientFor(rest.AnonymousClientConfig(f.config("")))
	tc.Must(f.t, err)
	resp, err := client.Do(req)
	tc.Must(f.t, err)
	f.t.Cleanup(func() { _ = resp.Body.Close() })
	return resp.StatusCode, resp.Header, resp.Body
}

func (f *fixture) get(path string, headers ...string) (code int, header http.Header, body string) {
	f.t.Helper()
	code, header, stream := f.open(http.MethodGet, path, headers...)
	data, err := io.ReadAll(stream)
	tc.Must(f.t, err)
	return code, header, string(data)
}

type wireEvent struct {
	Type   watch.EventType
	Object struct {
		metav1.ObjectMeta `json:"metadata"`
		Code              int
	}
}

// events starts a watch of all members, and returns a function that reads its next event.
func (f *fixture) events(query string) func() wireEvent {
	f.t.Helper()
	code, _, body := f.open(http.MethodGet, "/clusters/*"+f.path+"?watch=true&"+query)
	if code != http.StatusOK {
		f.t.Fatalf("the watch got %d", code)
	}
	decoder := json.NewDecoder(body)
	return func() (e wireEvent) {
		f.t.Helper()
		tc.Must(f.t, decoder.Decode(&e))
		return e
	}
}

func groupResource(kind tc.CRD) schema.GroupResource {
	return schema.GroupResource{Group: kind.Group, Resource: kind.Plural()}
}
