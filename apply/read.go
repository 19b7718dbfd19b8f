package apply

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/watchcache"
)

// prefetchTTL is how long a list is used in place of a get.
const prefetchTTL = 30 * time.Second

// A prefetch reads a stage's objects before they are written. Where there are
// many of a kind in a namespace, one list replaces a get for each.
type prefetch map[kube.Collection]func() listing

type listing struct {
	// objects is nil if the list failed.
	objects map[string]*unstructured.Unstructured
	at      time.Time
}

func (r *run) newPrefetch(staged nodes) prefetch {
	counts := map[kube.Collection]int{}
	for _, n := range staged {
		if n.resource.Kind != "" {
			counts[r.collection(n)]++
		}
	}
	p := prefetch{}
	for col, count := range counts {
		if count <= watchcache.ShareAbove {
			continue
		}
		p[col] = sync.OnceValue(func() listing {
			l := listing{at: time.Now()}
			if objects, _, err := r.conn.List(r.writeCtx, col, kube.Filter{}); err == nil {
				l.objects = make(map[string]*unstructured.Unstructured, len(objects))
				for _, obj := range objects {
					l.objects[obj.GetName()] = obj
				}
			}
			return l
		})
	}
	return p
}

// collection asks for whole objects only in a dry run, where no resource version shows a change.
func (r *run) collection(n *node) kube.Collection {
	return kube.Collection{Resource: n.resource.GroupVersionResource(), Kind: n.resource.Kind, Namespace: n.namespace(), MetadataOnly: !r.opts.DryRun}
}

// readLive returns the node's object, or nil if it does not exist.
func (r *run) readLive(n *node, p prefetch) (*unstructured.Unstructured, error) {
	col := r.collection(n)
	if list := p[col]; list != nil {
		if l := list(); l.objects != nil && time.Since(l.at) < prefetchTTL {
			return l.objects[n.Ref.Name], nil
		}
	}
	return r.conn.Find(r.writeCtx, col, n.Ref.Name)
}
