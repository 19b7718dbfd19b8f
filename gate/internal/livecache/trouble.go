package livecache

import (
	"cmp"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upyet/upyet/internal/kube"
)

// lastingAfter tells a failure that will stay from a busy or restarting server.
const lastingAfter = 15 * time.Second

// A failure is an unbroken run of failed requests of one feed.
type failure struct {
	err     error
	ofList  bool
	lasting bool
}

// trouble is what a life's failures mean to those who depend on it.
type trouble struct {
	// latest is any failure at all. Before the first sync, a read gives it.
	latest error
	// stuck is one that is not worth waiting out.
	stuck error
	// withheld is stuck, and not accounted for by the kind's own state, as an outage or a deletion is.
	withheld error
	// revoked means that a cache which has synced can no longer be kept current.
	revoked error
}

func (l *life) trouble() trouble {
	t := trouble{l.broken, l.broken, l.broken, l.broken}
	for _, f := range l.failures {
		forbidden := apierrors.IsForbidden(f.err)
		t.latest = cmp.Or(t.latest, f.err)
		if !f.lasting && !forbidden {
			continue
		}
		t.stuck = cmp.Or(t.stuck, f.err)
		if !apierrors.IsNotFound(f.err) && !kube.InTransit(f.err) {
			t.withheld = cmp.Or(t.withheld, f.err)
		}
		if f.lasting && forbidden && f.ofList {
			t.revoked = f.err
		}
	}
	return t
}

func (l *life) fail(part *feed, err error, ofList bool) {
	l.update(func() {
		f := l.failures[part]
		if f == nil {
			f = &failure{}
			l.failures[part] = f
			time.AfterFunc(lastingAfter, func() { l.update(func() { f.lasting = true }) })
		}
		f.err, f.ofList = err, ofList
	})
}

// recover ends a part's failure. A list that works does not end a watch's.
func (l *life) recover(part *feed, byList bool) {
	l.update(func() {
		if f := l.failures[part]; f != nil && (f.ofList || !byList) {
			delete(l.failures, part)
		}
	})
}
