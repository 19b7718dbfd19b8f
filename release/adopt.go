package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release/internal/helm"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

// loadWithHelm is load for a run that may write. It fails if Helm has deployed the release since upyet last did, unless the run adopts that.
func (s *session) loadWithHelm(mayAdopt bool) bool {
	var revisions []helm.Revision
	list := func(ctx context.Context) (err error) {
		revisions, err = helm.List(ctx, s.conn, s.name)
		return err
	}
	if !s.load(list) {
		return false
	}
	if len(revisions) == 0 || revisions[len(revisions)-1].Number == s.index.HelmRevision {
		return true
	}
	if mayAdopt && s.opts.Adopt {
		return s.tryRead("read Helm's release", func(ctx context.Context) error { return s.adoptHelm(ctx, revisions) })
	}
	newest := revisions[len(revisions)-1]
	return s.fail(s.recordItem(health.Verdict{State: health.Failed, Reason: apply.OtherRelease, Message: health.OneLine(fmt.Sprintf(
		"Helm has the release %s, and upyet has not adopted its revision %d (%s); take it over with upyet apply --adopt, or go on with helm", s.name, newest.Number, newest.Status))}))
}

// adoptHelm puts Helm's last deployed revision in the index, with the objects that it and any later attempt have made. It writes nothing.
func (s *session) adoptHelm(ctx context.Context, revisions []helm.Revision) error {
	newest := revisions[len(revisions)-1]
	for i, r := range slices.Backward(revisions) {
		if r.IsDeployed() {
			revisions = revisions[i:]
			break
		}
	}
	var deployed input
	var all []manifest.Object
	for _, r := range revisions {
		objects, hasValues, err := r.Objects(ctx, s.conn, s.name.Namespace)
		if err != nil {
			return err
		}
		in, err := newInput(lastOfEach(objects), s.name)
		if err != nil {
			return err
		}
		if all = append(all, in.objects...); r.IsDeployed() {
			deployed, s.helmHasValues = in, hasValues
		}
	}
	found, err := s.findHelmObjects(ctx, all)
	if err != nil {
		return err
	}

	number := max(s.nextRevision(), revisions[0].Number)
	// If only a failed attempt is new, upyet's own revisions are newer than the one that Helm has deployed.
	if r := revisions[0]; r.IsDeployed() && (r.Number > s.index.HelmRevision || newest.Number < s.index.HelmRevision) {
		s.adopted = &deployed.content
		s.index.Revisions = append(s.index.Revisions, record.Revision{
			Number: number, Time: r.Time, User: "helm", Outcome: wait.OutcomeAvailable, Manifests: record.Blob{Digest: deployed.content.Digest},
		})
	}
	for _, o := range found {
		o.Added, o.Confirmed = number, revisions[0].IsDeployed()
		s.index.Objects[o.Ref()] = o
	}
	s.index.HelmRevision, s.adoptsHelm = newest.Number, true
	return nil
}

// lastOfEach drops the objects that a later one of the same name overwrites.
func lastOfEach(objects []manifest.Object) (last []manifest.Object) {
	seen := map[object.Ref]bool{}
	for _, obj := range slices.Backward(objects) {
		if ref := object.RefTo(obj.Unstructured); !seen[ref] || object.IsHelmHook(obj) {
			last, seen[ref] = append(last, obj), !object.IsHelmHook(obj)
		}
	}
	slices.Reverse(last)
	return last
}

// findHelmObjects returns those that exist, and that Helm has marked as this release's.
func (s *session) findHelmObjects(ctx context.Context, objects []manifest.Object) ([]record.Object, error) {
	tracker := discovery.Start(ctx, s.newClient())
	defer tracker.Stop()
	found := make([]record.Object, len(objects))
	var group errgroup.Group
	for i, obj := range objects {
		group.Go(func() error {
			o := s.entryOf(obj, i)
			live, err := s.findLive(ctx, tracker, &o, true)
			if live != nil && object.HelmRelease(live) == s.name.String() && cmp.Or(live.GetLabels()[object.ApplySetLabel], s.name.ID()) == s.name.ID() {
				o.UID, o.Helm, o.Unlabeled = live.GetUID(), s.name.String(), true
				found[i] = o
			}
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(found, func(o record.Object) bool { return o.UID == "" }), err
}

// storeAdopted stores the manifests of the revision that adoptHelm has added.
func (d *deploy) storeAdopted(ctx context.Context) error {
	if d.adopted == nil {
		return nil
	}
	blob, err := d.store.Put(ctx, record.Index{}, *d.adopted)
	if err != nil {
		return err
	}
	for i, r := range d.found.Revisions {
		if r.Manifests.Digest == blob.Digest {
			d.found.Revisions[i].Manifests = blob
		}
	}
	d.adopted = nil
	return nil
}

func (s *session) warnOfHelm() {
	if s.helmHasValues && s.chart != nil {
		s.warnings = append(s.warnings, fmt.Sprintf("the values that Helm was given are not carried over; check that this run has them all, with helm -n %s get values %s", s.name.Namespace, s.name.Name))
	}
	s.warnings = append(s.warnings, fmt.Sprintf("Helm's records of %[1]s stay, so helm uninstall would still delete its workloads; "+
		"once you no longer need them, run kubectl -n %[2]s delete secret -l owner=helm,name=%[1]s", s.name.Name, s.name.Namespace))
}
