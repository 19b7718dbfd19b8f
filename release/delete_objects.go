package release

import (
	"context"
	"errors"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/status/observer"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

// DeleteObjects deletes objects that belong to no release, as Delete would. If one belongs to a release, nothing
// is deleted. It ignores Options.Name, and takes no lock. Its errors are those of Apply.
func DeleteObjects(ctx context.Context, cfg *rest.Config, objects []manifest.Object, opts Options) (wait.Report, error) {
	opts.Name, opts.RollbackOnFailure, opts.Apply.Wait.Deleted = "none", false, true
	opts.Apply.Wait.Once = opts.Apply.Wait.Once || opts.Apply.DryRun
	if err := opts.complete(); err != nil {
		return usageError(err)
	}
	for _, obj := range objects {
		if obj.GetName() == "" {
			return usageError(&manifest.Error{Source: obj.Source, Err: errors.New(obj.String() + " has only a generateName, so it cannot be looked up")})
		}
	}
	if len(objects) == 0 {
		return usageError(manifest.ErrEmpty)
	}
	s, err := open(ctx, cfg, opts)
	if err != nil {
		return usageError(err)
	}
	defer s.close()
	items := s.findUnowned(objects)
	if len(items) == 0 {
		p := s.newPruning()
		p.final, p.unrecorded = true, true
		var entries []inventory.Entry
		for _, o := range s.index.Sorted() {
			entries = append(entries, o.Entry())
		}
		items = p.run(entries)
	}
	report, err := s.report(opts.Apply.Wait.Summarize(items), wait.OutcomeDeleted)
	report.Release = nil
	return report, err
}

// findUnowned puts the objects in the index, each with its present UID. It returns an item for each that cannot be read, or belongs to a release.
func (s *session) findUnowned(objects []manifest.Object) (refused []wait.Item) {
	ctx, cancel := s.timeLeft(0)
	defer cancel()
	tracker := discovery.Start(ctx, s.newClient())
	defer tracker.Stop()
	found, verdicts := make([]record.Object, len(objects)), make([]health.Verdict, len(objects))
	m := &members{session: s}
	var group sync.WaitGroup
	for i, obj := range objects {
		found[i] = s.entryOf(obj, i)
		group.Go(func() { verdicts[i] = m.readUnowned(ctx, tracker, &found[i]) })
	}
	group.Wait()
	s.index.Objects = map[object.Ref]record.Object{}
	for i, o := range found {
		s.index.Objects[o.Ref()] = o
		if v := verdicts[i]; v.Reason != "" {
			refused = append(refused, wait.Item{
				Cluster: s.opts.Apply.Wait.Cluster, APIVersion: objects[i].GetAPIVersion(), Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Verdict: v, Action: wait.NotApplied,
			})
		}
	}
	if len(refused) > 0 {
		s.warnings = append(s.warnings, "nothing was deleted")
	}
	return refused
}

// absent is the UID of an object that did not exist, so that one which appears later is not taken for it.
const absent = "absent"

func (m *members) readUnowned(ctx context.Context, tracker *discovery.Tracker, o *record.Object) health.Verdict {
	live, err := m.findLive(ctx, tracker, o, true)
	o.UID = absent
	switch {
	case err != nil:
		return observer.ErrorResult(err, false).Verdict
	case live == nil:
	case live.GetLabels()[object.ApplySetLabel] != "" || object.HelmRelease(live) != "":
		return health.Verdict{State: health.Failed, Reason: apply.OtherRelease, Message: "it belongs to " + m.otherRelease(ctx, live) + "; remove it from that release's input, or delete the release"}
	default:
		o.UID = live.GetUID()
	}
	return health.Verdict{}
}
