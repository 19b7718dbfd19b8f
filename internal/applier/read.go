package applier

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/watchcache"
)

const (
	// readTTL is how long a read is used in place of another.
	readTTL = 30 * time.Second
	// listedPerWanted bounds what a list reads of objects that are not in the input.
	listedPerWanted = 4
)

// A reading is an object as it was at some time. The object is nil if there was none.
type reading struct {
	object *unstructured.Unstructured
	at     time.Time
}

func (r reading) isFresh() bool { return time.Since(r.at) < readTTL }

// A listing replaces a get for each object, where the input has many of a kind in a namespace.
type listing struct {
	wanted int

	mu sync.Mutex
	at time.Time
	// objects has nil for each name that has been read from it. complete means that it had all that existed.
	objects  map[string]*unstructured.Unstructured
	complete bool
}

func newListings(all nodes) map[kube.Collection]*listing {
	counts := map[kube.Collection]int{}
	for _, n := range all {
		if n.resource.Kind != "" {
			counts[n.collection()]++
		}
	}
	listings := map[kube.Collection]*listing{}
	for col, count := range counts {
		if count > watchcache.ShareAbove {
			listings[col] = &listing{wanted: count}
		}
	}
	return listings
}

// readLive reads the node's object. Unless it must be current, an earlier read or a list will do.
func (r *run) readLive(n *node, current bool) (reading, error) {
	if !current && n.read.isFresh() {
		return n.read, nil
	}
	col := n.collection()
	if l := r.listings[col]; l != nil && !current {
		if listed := r.readListed(l, col, n.Ref.Name); listed.at.After(n.read.at) {
			return listed, nil
		}
	}
	at := time.Now()
	obj, err := r.conn.Find(r.writeCtx, col, n.Ref.Name)
	return reading{obj, at}, err
}

// readListed returns the zero reading if the list does not tell.
func (r *run) readListed(l *listing, col kube.Collection, name string) reading {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.at) >= readTTL {
		l.at = time.Now()
		objects, more, err := r.conn.ListSome(r.writeCtx, col, kube.Filter{}, listedPerWanted*l.wanted)
		l.objects, l.complete = make(map[string]*unstructured.Unstructured, len(objects)), err == nil && !more
		for _, obj := range objects {
			l.objects[obj.GetName()] = obj
		}
	}
	obj, listed := l.objects[name]
	if listed && obj == nil || !listed && !l.complete {
		return reading{}
	}
	l.objects[name] = nil
	return reading{obj, l.at}
}
