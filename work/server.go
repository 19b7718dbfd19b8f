package work

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/lease"
	"github.com/upyet/upyet/work/internal/agent"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/membership"
)

// The Lease on the hub is a stored format: package health reads it too.
const (
	leaseName = "upyet-agent"
	// behindAnnotation is on the Lease while a Work's status may be out of date, and says why.
	behindAnnotation = "upyet.dev/behind"
)

// kubeFleetLease is the one that KubeFleet's own agent holds on the member, so the two never work at once.
const kubeFleetLease = "136224848560.hub.fleet.azure.com"

const (
	// accessInterval is the longest time between two tries to get access to the hub.
	accessInterval = 5 * time.Second
	// kubeFleetInterval is how often an agent that has access asks whether the hub has become a KubeFleet.
	kubeFleetInterval = 10 * time.Second
)

// A server finds out which kind of hub it has, and runs for election accordingly. It does
// not use the manager's own election, which would end the process in every outage.
type server struct {
	config       agent.Config
	hubDiscovery *apis.Client
	// With onHub, a leader that loses the member stays to report that. KubeFleet's hub grants no Leases, and needs onMember.
	onHub, onMember *lease.Election
}

func newServer(config agent.Config, opts Options) (*server, error) {
	namespace := cmp.Or(opts.LeaseNamespace, metav1.NamespaceSystem)
	if problems := validation.IsDNS1123Label(namespace); len(problems) > 0 {
		return nil, fmt.Errorf("%q cannot be the Lease's namespace: %s", namespace, strings.Join(problems, "; "))
	}
	s := &server{config: config}
	election := lease.Options{Duration: cmp.Or(opts.LeaseDuration, DefaultLeaseDuration), Identity: opts.Identity, Logger: opts.Logger}
	var err error
	s.onMember, err = lease.NewElection(config.Member.Config(), types.NamespacedName{Namespace: namespace, Name: kubeFleetLease}, election)
	if err != nil {
		return nil, err
	}
	election.Annotations = map[string]string{behindAnnotation: agent.Starting} // A new leader does not vouch for an old status.
	s.onHub, err = lease.NewElection(config.Hub.Conn.Config(), types.NamespacedName{Namespace: config.Hub.Namespace, Name: leaseName}, election)
	if err != nil {
		return nil, err
	}
	s.hubDiscovery, err = apis.NewClient(config.Hub.Conn.Config(), apis.Options{})
	return s, err
}

// Start implements manager.Runnable. Once the hub has been a KubeFleet it stays one, as a leave deletes the InternalMemberCluster.
func (s *server) Start(ctx context.Context) error {
	if err := s.serveUntilKubeFleet(ctx); err != nil || ctx.Err() != nil {
		return err
	}
	config := s.config
	config.Hub.KubeFleet, config.Judging.UntrackableIfForbidden = true, true
	// The hub takes a rollout to the next member on the first Available, which a container with no probe would get before it crashes.
	config.Judging.Settle = health.Settle{Duration: health.DefaultSettle}
	config.Log.Info("The hub is a KubeFleet, so the leader is elected on the member", "member", config.Hub.Member)
	return s.onMember.Run(ctx, func(term context.Context) error {
		defer s.logEndOfTerm()
		membership.Run(term, config)
		return nil
	})
}

func (s *server) logEndOfTerm() {
	s.config.Log.Info("No longer leading; nothing on the member is changed meanwhile")
}

// serveUntilKubeFleet serves the Works, under the Lease on the hub, for as long as the member has no InternalMemberCluster.
func (s *server) serveUntilKubeFleet(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// It runs for election only once it can list Works, as the Lease vouches for their status.
	if !s.awaitAccess(ctx, stop) {
		return nil
	}
	running.Go(func() {
		for kube.Sleep(ctx, kubeFleetInterval, nil) {
			if found, _ := s.isKubeFleet(ctx); found { // A failure says nothing, and the agent's own requests report it.
				stop()
			}
		}
	})
	config := s.config
	config.OnStale = func(ctx context.Context, why string) { s.onHub.SetAnnotation(ctx, behindAnnotation, why) }
	return s.onHub.Run(ctx, func(term context.Context) error {
		defer s.logEndOfTerm()
		// The last answer may be a 403 from a server that was starting.
		if !s.awaitAccess(term, stop) {
			return nil
		}
		a, err := agent.New(config)
		if err != nil {
			return err
		}
		return a.Run(term)
	})
}

// awaitAccess returns true once the hub lists the Works, and has no InternalMemberCluster. If it has one, it calls onKubeFleet.
func (s *server) awaitAccess(ctx context.Context, onKubeFleet func()) bool {
	backoff, failures := kube.Backoff{Longest: accessInterval}, agent.FailureLog{Log: s.config.Log}
	for {
		err := s.config.Hub.CheckAccess(ctx)
		found, notAsked := s.isKubeFleet(ctx)
		err = cmp.Or(err, notAsked)
		switch {
		case found:
			onKubeFleet()
			return false
		case err == nil:
			return true
		case apierrors.IsForbidden(err):
			failures.Note(ctx, err, "Waiting for the hub to grant access; create the MemberCluster, or apply what upyet agent manifests hub prints")
		default:
			failures.Note(ctx, err, "Waiting for the hub")
		}
		if !kube.Sleep(ctx, backoff.Next(err), nil) {
			return false
		}
	}
}

// isKubeFleet reports whether the hub shows the agent an InternalMemberCluster. It grants the right to read that with the object.
func (s *server) isKubeFleet(ctx context.Context) (bool, error) {
	kind := apis.Kind{Group: api.ClusterGroup, Kind: api.InternalMemberClusterKind, Versions: []string{api.Version}}
	if s.hubDiscovery.Check(ctx, kind)[0].State == apis.Absent {
		return false, nil
	}
	cluster, err := s.config.Hub.GetMemberCluster(ctx)
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return false, nil
	}
	return cluster != nil, err
}
