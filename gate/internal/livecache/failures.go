package livecache

import (
	"cmp"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upyet/upyet/internal/kube"
)

// persistentAfter is how long requests must fail to rule out a busy or restarting server.
const persistentAfter = 15 * time.Second

// A failure is an unbroken series of failed requests of one listWatch.
type failure struct {
	err        error
	isList     bool
	persistent bool
}

// readErrors classifies an instance's current failures. Each field is nil if
// there is no such error.
type readErrors struct {
	// latest is any error at all. Before the first sync, a read returns it.
	latest error
	// persistent is an error that is not worth waiting out: a 403, or one that has lasted.
	persistent error
	// unreadable is a persistent error other than an outage or a 404, which the
	// kind's own state reports.
	unreadable error
	// revoked is an error that keeps a synced cache from staying current.
	revoked error
}

func (inst *instance) readErrors() readErrors {
	errs := readErrors{inst.err, inst.err, inst.err, inst.err}
	for _, f := range inst.failures {
		forbidden := apierrors.IsForbidden(f.err)
		errs.latest = cmp.Or(errs.latest, f.err)
		if !f.persistent && !forbidden {
			continue
		}
		errs.persistent = cmp.Or(errs.persistent, f.err)
		if !apierrors.IsNotFound(f.err) && !kube.InTransit(f.err) {
			errs.unreadable = cmp.Or(errs.unreadable, f.err)
		}
		if f.persistent && forbidden && f.isList {
			errs.revoked = f.err
		}
	}
	return errs
}

func (inst *instance) recordFailure(lw *listWatch, err error, isList bool) {
	inst.update(func() {
		f := inst.failures[lw]
		if f == nil {
			f = &failure{}
			inst.failures[lw] = f
			time.AfterFunc(persistentAfter, func() { inst.update(func() { f.persistent = true }) })
		}
		f.err, f.isList = err, isList
	})
}

// clearFailure records a successful request. A successful list does not clear a watch's failure.
func (inst *instance) clearFailure(lw *listWatch, isList bool) {
	inst.update(func() {
		if f := inst.failures[lw]; f != nil && (f.isList || !isList) {
			delete(inst.failures, lw)
		}
	})
}
