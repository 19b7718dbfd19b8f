package work

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"

	"github.com/upyet/upyet/work/internal/agent"
	"github.com/upyet/upyet/work/internal/hub"
)

// resignLimit is how long a leader that is told to stop tries to hand over.
const resignLimit = 3 * time.Second

// An election is held on the hub. A leader that loses the hub therefore stops
// touching the member, and one that loses the member stays to say so. A
// manager's own election would end the process in every hub outage.
type election struct {
	lock     *lease
	duration time.Duration
	log      logr.Logger
}

func newElection(h hub.Hub, opts Options) (*election, error) {
	e := &election{duration: opts.LeaseDuration, log: opts.Logger}
	if e.duration == 0 {
		e.duration = DefaultLeaseDuration
	}
	if e.duration < time.Second || e.duration%time.Second != 0 {
		return nil, fmt.Errorf("the lease duration is %s, and has to be 1s or more, in whole seconds", e.duration)
	}
	if opts.Identity == "" {
		host, _ := os.Hostname() // The suffix is enough without it.
		opts.Identity = host + "_" + strings.ToLower(rand.Text()[:8])
	}
	cfg := h.Conn.Config()
	cfg.Timeout, cfg.QPS = max(e.duration/3, time.Second), -1 // One request that hangs must not cost the Lease.
	client, err := coordinationv1.NewForConfig(cfg)
	if err != nil {
		return nil, err
	}
	e.lock = &lease{client: client.Leases(h.Namespace), identity: opts.Identity}
	return e, nil
}

// run calls lead for each term that this replica wins, until ctx ends or lead fails.
func (e *election) run(ctx context.Context, lead func(term context.Context) error) error {
	defer e.resign(ctx)
	for ctx.Err() == nil {
		if err := e.stand(ctx, lead); err != nil {
			return err
		}
	}
	return nil
}

func (e *election) stand(ctx context.Context, lead func(term context.Context) error) error {
	e.lock.setBehind(ctx, agent.Starting)
	won := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		// A term ends within one period and one deadline of its last renewal, which leaves a fifth of the duration to stop in.
		Lock: e.lock, LeaseDuration: e.duration, RenewDeadline: e.duration * 3 / 5, RetryPeriod: e.duration / 5,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(term context.Context) { won <- term }, OnStoppedLeading: func() {}},
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(logr.NewContext(ctx, e.log))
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
		defer e.log.Info("No longer leading; nothing on the member is changed meanwhile")
		return lead(term)
	case <-ended:
		return nil
	}
}

// resign comes after the term's last write, where client-go's own release could come before it.
func (e *election) resign(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), resignLimit)
	defer cancel()
	if record, _, err := e.lock.Get(ctx); err == nil && record.HolderIdentity == e.lock.Identity() {
		record.HolderIdentity = ""
		_ = e.lock.Update(ctx, *record) // Otherwise it runs out.
	}
}
