package livecache

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/upyet/upyet/gate/internal/kindstate"
	"github.com/upyet/upyet/internal/kube"
)

// persistentAfter is how long requests must fail to rule out a busy or restarting server.
const persistentAfter = 15 * time.Second

// A cause is what failed requests have in common.
type cause int

const (
	outage cause = iota
	refusal
	otherCause
)

func causeOf(err error) cause {
	switch {
	case apierrors.IsForbidden(err):
		return refusal
	case kube.InTransit(err):
		return outage
	}
	return otherCause
}

// A failure is an unbroken series of failed requests of one listWatch, with one
// cause. So the time of an outage does not count for the 403s that follow it.
type failure struct {
	cause  cause
	err    error
	isList bool
	// lasting means that the cause has outlasted a server's start.
	lasting bool
	// persistent means that requests have been failing for as long, with any
	// cause. Failures that follow each other share it.
	persistent *bool
	// taken is set by takeRefusal.
	taken bool
}

func (f *failure) isLastingRefusal() bool { return f != nil && f.cause == refusal && f.lasting }

// readErrors classifies current failures. Each field is nil if there is no such error.
type readErrors struct {
	// latest is any error at all. Before the first sync, a read returns it.
	latest error
	// persistent is an error that is not worth waiting out: a 403, or one that has lasted.
	persistent error
	// unreadable is a lasting error other than an outage or a 404, which the
	// kind's own state reports. It is about unreadableIn.
	unreadable   error
	unreadableIn string
	// revoked is an error that keeps a synced cache from staying current.
	revoked error
}

func (inst *instance) readErrors(listWatches []*listWatch) readErrors {
	errs := readErrors{latest: inst.err, persistent: inst.err, unreadable: inst.err, revoked: inst.err}
	for _, lw := range listWatches {
		f := lw.failure
		if f == nil {
			continue
		}
		errs.latest = cmp.Or(errs.latest, f.err)
		if *f.persistent || f.cause == refusal {
			errs.persistent = cmp.Or(errs.persistent, f.err)
		}
		// The order of the namespaces is random, and the answer must not be.
		if f.lasting && f.cause != outage && !apierrors.IsNotFound(f.err) && (errs.unreadable == nil || lw.namespace < errs.unreadableIn) {
			errs.unreadable, errs.unreadableIn = f.err, lw.namespace
		}
		if f.isLastingRefusal() && f.isList {
			errs.revoked = f.err
		}
	}
	return errs
}

// obstacles returns a text that changes whenever the result of Reading may.
func (inst *instance) obstacles() string {
	var text strings.Builder
	if inst.err != nil {
		text.WriteString("no cache;")
	}
	for _, lw := range inst.listWatches {
		if f := lw.failure; f != nil && (!lw.synced || f.lasting && f.cause != outage) {
			fmt.Fprintf(&text, "%s %d %t;", lw.namespace, f.cause, f.lasting)
		}
	}
	return text.String()
}

func (inst *instance) recordFailure(lw *listWatch, err error, isList bool) {
	inst.update(func() {
		if last := lw.failure; last == nil || last.cause != causeOf(err) {
			f := &failure{cause: causeOf(err), persistent: new(bool)}
			if last != nil {
				f.persistent = last.persistent
			}
			grace := persistentAfter
			if f.cause == refusal {
				grace = kindstate.RestartGrace
			}
			time.AfterFunc(grace, func() { inst.update(func() { f.lasting, *f.persistent = true, true }) })
			lw.failure = f
		}
		lw.failure.err, lw.failure.isList = err, isList
	})
}

// clearFailure records a successful request. A successful list does not clear
// a watch's failure, nor a lasting 403, as the watch may be forbidden too.
func (inst *instance) clearFailure(lw *listWatch, isList bool) {
	inst.update(func() {
		switch f := lw.failure; {
		case isList && f.isLastingRefusal():
			f.isList = false
		case f != nil && (f.isList || !isList):
			lw.failure = nil
		}
		if !isList && !inst.failing() {
			clear(inst.logged)
		}
	})
}

func (inst *instance) failing() bool {
	return slices.ContainsFunc(inst.listWatches, func(lw *listWatch) bool { return lw.failure != nil })
}

// takeRefusal reports whether the listWatch has a lasting 403, and whether this is the first call to find it.
func (inst *instance) takeRefusal(lw *listWatch) (lasting, first bool) {
	inst.informer.mu.Lock()
	defer inst.informer.mu.Unlock()
	if !lw.failure.isLastingRefusal() {
		return false, false
	}
	first, lw.failure.taken = !lw.failure.taken, true
	return true, first
}

// logWatchError is client-go's handler, which logs "Failed to watch", but only
// once for a failure that goes on. A 404 that has not lasted is a CRD's removal.
func (inst *instance) logWatchError(ctx context.Context, reflector *toolscache.Reflector, err error) {
	code := kube.Status(err).Code
	inst.informer.mu.Lock()
	skip := inst.failing() && inst.logged[code] || apierrors.IsNotFound(err) && inst.readErrors(inst.listWatches).persistent == nil
	if !skip {
		inst.logged[code] = inst.failing()
	}
	inst.informer.mu.Unlock()
	if !skip {
		toolscache.DefaultWatchErrorHandler(ctx, reflector, err)
	}
}
