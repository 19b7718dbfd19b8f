package server

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/kube"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// A wildcardPair is one resource at /clusters/* of a real kcp, and of a Server for its workspaces.
type wildcardPair struct {
	t           *testing.T
	kcp, served metadata.Getter
	workspaces  []*tc.KCPWorkspace
	// kinds holds the kind as each workspace serves it.
	kinds []tc.CRD
}

// comparableObjects are keyed by the ID of their cluster, and lack what the Server documents as its own or omits.
type comparableObjects map[string]metav1.ObjectMeta

func (p *wildcardPair) normalize(obj *metav1.PartialObjectMetadata, client metadata.Getter) (key string, meta metav1.ObjectMeta) {
	obj = obj.DeepCopy()
	if client == p.served {
		id, path := obj.Annotations[fleet.ClusterIDAnnotation], obj.Annotations[fleet.ClusterAnnotation]
		if !slices.ContainsFunc(p.workspaces, func(w *tc.KCPWorkspace) bool { return w.ID == id && w.Path == path }) {
			p.t.Errorf("no workspace has the path %q and the ID %q", path, id)
		}
		obj.Annotations[fleet.ClusterAnnotation] = id
		delete(obj.Annotations, fleet.ClusterIDAnnotation)
	}
	obj.ResourceVersion, obj.ManagedFields = "", nil
	key, err := fleet.Key(obj)
	tc.Must(p.t, err)
	return key, obj.ObjectMeta
}

func (p *wildcardPair) list(client metadata.Getter, opts metav1.ListOptions) (comparableObjects, metav1.ListMeta) {
	p.t.Helper()
	list, err := client.List(p.t.Context(), opts)
	tc.Must(p.t, err)
	objects := comparableObjects{}
	for i := range list.Items {
		key, meta := p.normalize(&list.Items[i], client)
		objects[key] = meta
	}
	return objects, list.ListMeta
}

// An objectEvent is a watch event. Only those of one object have an order that both servers keep.
type objectEvent struct {
	Type watch.EventType
	metav1.ObjectMeta
}

// watch starts a watch, and returns a function that reads n events other than periodic bookmarks, by key.
func (p *wildcardPair) watch(client metadata.Getter, opts metav1.ListOptions) func(n int) map[string][]objectEvent {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), tc.Limit)
	p.t.Cleanup(cancel)
	w, err := client.Watch(ctx, opts)
	tc.Must(p.t, err)
	return func(n int) map[string][]objectEvent {
		p.t.Helper()
		events := map[string][]objectEvent{}
		for n > 0 {
			e := <-w.ResultChan()
			obj, ok := e.Object.(*metav1.PartialObjectMetadata)
			switch {
			case !ok:
				p.t.Fatalf("got %+v after %+v", e, events)
			case e.Type != watch.Bookmark:
				key, meta := p.normalize(obj, client)
				events[key] = append(events[key], objectEvent{e.Type, meta})
			case obj.Annotations[metav1.InitialEventsAnnotationKey] == "true":
				events[fmt.Sprint("the end of ", len(events), " initial events")] = nil
			default:
				continue
			}
			n--
		}
		return events
	}
}

func same[T any](t *testing.T, what string, kcp, served T) {
	t.Helper()
	if diff := cmp.Diff(kcp, served); diff != "" {
		t.Errorf("%s (-kcp +upyet):\n%s", what, diff)
	}
}

func (p *wildcardPair) each(do func(*tc.KCPWorkspace, tc.CRD)) {
	for i, w := range p.workspaces {
		do(w, p.kinds[i])
	}
}

func TestServerAnswersAsTheWildcardOfARealKCP(t *testing.T) {
	t.Parallel()
	kcp := tc.StartKCP(t)
	org := kcp.Workspace(t, kcp.Root, "org")
	workspaces := []*tc.KCPWorkspace{org, kcp.Workspace(t, org, "a"), kcp.Workspace(t, org, "b")}
	members, err := fleet.Workspaces(t.Context(), kcp.Root.Config(), "root")
	tc.Must(t, err)
	server, _ := startServer(t, Options{}, members...)
	served := (&fixture{Server: server, t: t}).config("")

	for name, install := range map[string]func(*tc.KCPWorkspace, testing.TB, tc.CRD){"CRDs": (*tc.KCPWorkspace).Install, "APIBindings": (*tc.KCPWorkspace).Bind} {
		t.Run(name, func(t *testing.T) {
			d := tc.NewCRD("Cache")
			resource := schema.GroupVersionResource{Group: d.Group, Version: "v1", Resource: d.Plural()}
			p := &wildcardPair{
				t: t, workspaces: workspaces, kinds: []tc.CRD{d, d, d},
				kcp: metadata.NewForConfigOrDie(kcp.Wildcard).Resource(resource), served: metadata.NewForConfigOrDie(served).Resource(resource),
			}
			if name == "CRDs" {
				p.kinds[2].Versions = []string{"v2"}
			}
			p.each(func(w *tc.KCPWorkspace, d tc.CRD) {
				install(w, t, d)
				w.Apply(t, "", tc.Namespace("shop"))
				w.Apply(t, "default", d.Object("one"), d.Object("two"))
				w.Apply(t, "shop", d.Object("one"))
			})
			p.compareLists()
			p.compareInitialEvents()
			p.comparePages()
			p.compareChanges()
		})
	}
}

func (p *wildcardPair) compareLists() {
	for _, c := range []struct {
		opts metav1.ListOptions
		want int
	}{
		{metav1.ListOptions{}, 9},
		{metav1.ListOptions{LabelSelector: "app=two"}, 3},
		{metav1.ListOptions{FieldSelector: "metadata.name=one"}, 6},
		{metav1.ListOptions{FieldSelector: "metadata.namespace!=default"}, 3},
	} {
		fromKCP, _ := p.list(p.kcp, c.opts)
		served, _ := p.list(p.served, c.opts)
		same(p.t, fmt.Sprintf("a list with %+v", c.opts), fromKCP, served)
		if len(served) != c.want {
			p.t.Errorf("%d objects with %+v, want %d", len(served), c.opts, c.want)
		}
	}

	// Here the Server does more than kcp.
	_, err := p.kcp.Namespace("shop").Get(p.t.Context(), "one", metav1.GetOptions{})
	_, servedErr := p.served.Namespace("shop").Get(p.t.Context(), "one", metav1.GetOptions{})
	if kube.Status(err).Code != 405 || kube.Status(servedErr).Code != 409 {
		p.t.Errorf("a get has the errors %v and %v", err, servedErr)
	}
}

func (p *wildcardPair) compareInitialEvents() {
	same(p.t, "a watch with no resource version", p.watch(p.kcp, metav1.ListOptions{})(9), p.watch(p.served, metav1.ListOptions{})(9))
	streaming := metav1.ListOptions{SendInitialEvents: new(true), AllowWatchBookmarks: true, ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan}
	same(p.t, "a streaming list", p.watch(p.kcp, streaming)(10), p.watch(p.served, streaming)(10))
}

// comparePages changes every workspace after the first page, which the later ones must not show.
func (p *wildcardPair) comparePages() {
	type pages struct {
		Objects   comparableObjects
		Sizes     []int
		Remaining []*int64
	}
	before, _ := p.list(p.kcp, metav1.ListOptions{})
	start := func(client metadata.Getter) (rest func() pages) {
		page, first := p.list(client, metav1.ListOptions{Limit: 4})
		return func() pages {
			all := pages{Objects: comparableObjects{}}
			for meta := first; ; {
				maps.Copy(all.Objects, page)
				all.Sizes, all.Remaining = append(all.Sizes, len(page)), append(all.Remaining, meta.RemainingItemCount)
				if meta.ResourceVersion != first.ResourceVersion {
					p.t.Errorf("a page is at %s, and the first at %s", meta.ResourceVersion, first.ResourceVersion)
				}
				if meta.Continue == "" {
					return all
				}
				page, meta = p.list(client, metav1.ListOptions{Limit: 4, Continue: meta.Continue})
			}
		}
	}
	restOfKCP, restOfServed := start(p.kcp), start(p.served)
	p.each(func(w *tc.KCPWorkspace, d tc.CRD) {
		w.Apply(p.t, "shop", d.Object("late"))
		w.Delete(p.t, "shop", d.Object("one"))
	})
	p.list(p.served, metav1.ListOptions{}) // The Server has now seen the changes.
	served := restOfServed()
	same(p.t, "pages", restOfKCP(), served)
	same(p.t, "the objects of all pages", before, served.Objects)
}

// compareChanges starts its watches after the changes, so that both servers have to replay them.
func (p *wildcardPair) compareChanges() {
	_, kcpList := p.list(p.kcp, metav1.ListOptions{})
	_, servedList := p.list(p.served, metav1.ListOptions{})
	p.each(func(w *tc.KCPWorkspace, d tc.CRD) {
		object := d.Object("new")
		w.Apply(p.t, "default", object)
		w.Patch(p.t, "default", object, "metadata: {labels: {tier: web}}")
		w.Patch(p.t, "default", object, "spec: {size: 2}")
		w.Patch(p.t, "default", object, "metadata: {labels: {tier: null}}")
		w.Delete(p.t, "default", object)
	})
	for selector, events := range map[string]int{"": 15, "tier=web": 9} {
		fromKCP := p.watch(p.kcp, metav1.ListOptions{ResourceVersion: kcpList.ResourceVersion, LabelSelector: selector})
		served := p.watch(p.served, metav1.ListOptions{ResourceVersion: servedList.ResourceVersion, LabelSelector: selector})
		same(p.t, fmt.Sprintf("the changes with the selector %q", selector), fromKCP(events), served(events))
	}
}
