// Package wait follows objects on a cluster until they are available, and
// says which one is stuck, and why.
//
// It never writes to the cluster. It never declares success or failure from a
// copy that may be stale: before it stops, it reads everything again.
//
// [Until] waits, [Look] checks once, [Saved] judges saved objects with no
// cluster, and a [Monitor] follows objects until its context ends.
//
// A failed rollout or a timeout is not an error: it is in the [Report]. An error
// means that the arguments were unusable, or that the context ended. A blocking
// call returns with its goroutines gone. Nothing is printed; progress arrives
// through Options.OnChange and Options.OnDrop.
//
// Unlike the command, the zero [Options] have no settle time. Set Options.Settle,
// or a container with no readiness probe passes before its first crash.
package wait

import (
	"context"
	"crypto/x509"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
)

// DefaultConcurrency is how many requests are in flight at once, unless Options say otherwise.
const DefaultConcurrency = 64

// Options configure a wait. The zero value waits until the context ends.
type Options struct {
	// Timeout, if positive, ends the wait with a final read, which gives up after
	// 3s without an answer, or 30s in all. Running out of time is no error; the
	// Report says what is not done yet. Finding out why may take 5s more.
	Timeout time.Duration
	// Once reads the objects once instead of waiting. Failed requests are still
	// tried again for 5s.
	Once bool
	// Grace is how long a pod or a custom object may fail before that ends the
	// wait. Zero is health.DefaultGrace, and a negative value is none.
	Grace time.Duration
	// Settle is how long a pod must have been ready. Its Duration is also how long Follow waits for a
	// custom object's status after a NewGeneration. If the timeout ends either, that is only a warning.
	Settle health.Settle
	// Rules judge the kinds that they name. It may be nil.
	Rules *health.Rules
	// Probe, if set, proves Ingresses and HTTPRoutes with real requests. Saved sends none.
	Probe *Probe
	// NoLogs keeps containers' logs out of the causes, and does not read them.
	NoLogs bool
	// Deleted waits for the objects to be gone instead.
	Deleted bool
	// AllowSuspended counts a Suspended object as done.
	AllowSuspended bool
	// Strict makes the exit code 4 if an object is Untrackable.
	Strict bool
	// Skip leaves objects out of the wait.
	Skip []Pattern
	// Concurrency, if positive, replaces DefaultConcurrency. Open watches do not
	// count. There is no limit on the rate, but a 429 holds other requests back too.
	Concurrency int
	// Cluster names the cluster in every Item.
	Cluster string
	// Elsewhere, if set, says what a type means on other clusters, where this
	// one does not serve it and that would be an error. Its Resources are
	// awaited like any kind. With an Err the type is Missing, and is not awaited.
	Elsewhere func(context.Context, apis.Type) apis.Found
	// OnChange is called, from one goroutine, whenever an item changes. The
	// wait does not go on until it returns.
	OnChange func(Event)
	// OnDrop is called in the same way with an item that OnChange has had, and that the Report
	// will not have: it has left its selection, or its kind or name was not known yet.
	OnDrop func(Item)
}

// Probe has a real GET sent for each host and path of an Ingress or an
// HTTPRoute before it is Available. No redirect is followed, and no credential of the cluster is sent.
type Probe struct {
	// Address, as HOST:PORT, replaces the published addresses. TLSAddress, if set, does so for HTTPS.
	Address, TLSAddress string
	// Statuses are those that pass. With none, 200 to 499 do, except 404 and 421.
	Statuses []int
	// Insecure accepts any certificate.
	Insecure bool
	// RootCAs, if set, replaces the system's.
	RootCAs *x509.CertPool
}

// Done reports whether an object in this state needs no more waiting for.
func (o Options) Done(state health.State) bool {
	if o.Deleted {
		return state == health.Missing
	}
	return state == health.Available || state == health.Untrackable || state == health.Suspended && o.AllowSuspended
}

// Event is a change of one item.
type Event struct {
	Time time.Time
	Item Item
}

// Until returns when every target is done at the same moment, when one has
// failed or cannot be read at all, or at the timeout. The Report tells which.
//
// An error other than the context's means that the arguments are unusable.
// If the context ends, the Report holds what was known by then.
func Until(ctx context.Context, cfg *rest.Config, targets []Target, opts Options) (Report, error) {
	return runTargets(ctx, cfg, targets, opts, opts.strategy())
}

// Look reads the targets once. Unlike Until with Once, it judges how long a pod
// has been failing by the pod's own timestamps, and a type that is not served is an error.
func Look(ctx context.Context, cfg *rest.Config, targets []Target, opts Options) (Report, error) {
	return runTargets(ctx, cfg, targets, opts, snapshotStrategy())
}
