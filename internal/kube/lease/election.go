// Package lease elects a leader, or holds a lock, with a Lease. Unlike a controller-runtime
// manager, it never ends the process: a leader that loses the Lease stops its
// work, and runs for election again.
package lease

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
)

// releaseTimeout is how long a leader that is stopped tries to release the Lease.
const releaseTimeout = 3 * time.Second

// Options configure an Election.
type Options struct {
	// Duration is how long a leader that has died keeps the others waiting. It is required, in whole seconds.
	Duration time.Duration
	// RetryPeriod is the time between renewals, and between attempts to acquire. The default is a fifth of the Duration.
	RetryPeriod time.Duration
	// Identity tells candidates apart. The default is the host's name with a random suffix.
	Identity string
	// Annotations are written with the request that acquires the Lease, at the start of every term.
	Annotations map[string]string
	Logger      logr.Logger
}

// Election is one candidate for a Lease.
type Election struct {
	lock *lock
	opts Options
}

// NewElection returns a candidate for the named Lease. It sends no request.
func NewElection(cfg *rest.Config, name types.NamespacedName, opts Options) (*Election, error) {
	if opts.Duration < time.Second || opts.Duration%time.Second != 0 {
		return nil, fmt.Errorf("the lease duration is %s, and has to be 1s or more, in whole seconds", opts.Duration)
	}
	if opts.Identity == "" {
		host, _ := os.Hostname() // The suffix is enough without it.
		opts.Identity = host + "_" + strings.ToLower(rand.Text()[:8])
	}
	cfg = rest.CopyConfig(cfg)
	cfg.Timeout, cfg.QPS = max(opts.Duration/3, time.Second), -1 // One request that hangs must not cost the Lease.
	client, err := coordinationv1.NewForConfig(cfg)
	if err != nil {
		return nil, err
	}
	l := &lock{client: client.Leases(name.Namespace), name: name.Name, identity: opts.Identity, annotations: map[string]string{}}
	return &Election{lock: l, opts: opts}, nil
}

// Run calls lead for each term that this candidate wins, until ctx ends or lead
// fails. The context of a term ends before another candidate can acquire the Lease.
func (e *Election) Run(ctx context.Context, lead func(term context.Context) error) error {
	defer e.release(ctx)
	for ctx.Err() == nil {
		if err := e.runTerm(ctx, lead); err != nil {
			return err
		}
	}
	return nil
}

// SetAnnotation sets an annotation of the Lease, or removes it if the value is
// empty. If that cannot be written now, the next renewal writes it.
func (e *Election) SetAnnotation(ctx context.Context, key, value string) {
	e.lock.setAnnotation(ctx, key, value)
}

func (e *Election) runTerm(ctx context.Context, lead func(term context.Context) error) error {
	for key, value := range e.opts.Annotations {
		e.SetAnnotation(ctx, key, value)
	}
	won, duration := make(chan context.Context, 1), e.opts.Duration
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		// A term ends within one period and one deadline of its last renewal, which leaves a fifth of the duration to stop in.
		Lock: e.lock, LeaseDuration: duration, RenewDeadline: e.renewDeadline(), RetryPeriod: cmp.Or(e.opts.RetryPeriod, duration/5),
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(term context.Context) { won <- term }, OnStoppedLeading: func() {}},
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(logr.NewContext(ctx, e.opts.Logger))
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		elector.Run(ctx)
	}()
	defer func() {
		cancel()
		<-ended
	}()
	select {
	case term := <-won:
		return lead(term)
	case <-ended:
		return nil
	}
}

func (e *Election) renewDeadline() time.Duration { return e.opts.Duration * 3 / 5 }

// release runs after the term's last write. client-go's ReleaseOnCancel could run before it.
func (e *Election) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	if e.lock.release(ctx) == nil {
		return
	}
	// What was last read may be out of date. If this fails too, the Lease expires.
	if _, _, err := e.lock.Get(ctx); err == nil {
		_ = e.lock.release(ctx)
	}
}
