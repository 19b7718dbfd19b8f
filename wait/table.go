package wait

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/status/observer"
)

// A table holds the latest item for each object of a wait. It counts them for the stop rule, and calls OnChange and OnDrop.
type table struct {
	opts   Options
	rows   map[observer.ID]*row
	counts counts
}

type row struct {
	status observer.Status
	// fixed means that the status does not come from the observer, so no change on the cluster can alter it.
	fixed bool
	// action and warnings are what a writer has said about the object.
	action   Action
	warnings []string

	// class is the one of the table's counts that includes the row, or nil until the row has a status.
	class *int
	// latest is the row's last item, pending or not. announced is the last that OnChange has had.
	latest    Item
	announced *Item
}

func newTable(opts Options) *table { return &table{opts: opts, rows: map[observer.ID]*row{}} }

// row returns the row with the ID, which it adds if there is none.
func (t *table) row(id observer.ID) *row {
	if t.rows[id] == nil {
		t.rows[id] = &row{}
	}
	return t.rows[id]
}

// setObserved stores a status from the observer.
func (t *table) setObserved(s observer.Status) { t.set(s, false) }

// setFixed stores a status that only another call can change.
func (t *table) setFixed(s observer.Status) { t.set(s, true) }

func (t *table) set(s observer.Status, fixed bool) {
	r := t.row(s.ID)
	r.status, r.fixed = s, fixed
	t.count(r, t.classOf(r))

	item := r.item(t.opts.Cluster, s.Explained())
	changed := !reflect.DeepEqual(item, r.latest)
	r.latest = item
	if !changed || s.Pending || t.opts.OnChange == nil {
		return
	}
	if old := r.announced; old != nil && (old.APIVersion != item.APIVersion || old.String() != item.String()) {
		t.drop(r)
	}
	if t.opts.OnDrop != nil {
		r.announced = new(item)
	}
	t.opts.OnChange(Event{Time: time.Now(), Item: item})
}

func (t *table) remove(id observer.ID) {
	if r := t.rows[id]; r != nil {
		delete(t.rows, id)
		t.count(r, nil)
		t.drop(r)
	}
}

func (t *table) drop(r *row) {
	if r.announced != nil {
		t.opts.OnDrop(*r.announced)
		r.announced = nil
	}
}

func (t *table) classOf(r *row) *int {
	switch s := r.status; {
	case s.Pending:
		return &t.counts.pending
	case s.Skipped || t.opts.Done(s.State):
		return &t.counts.done
	case r.fixed:
		return &t.counts.blocked
	case s.State == health.Failed || s.Permanent:
		return &t.counts.failed
	case s.State == health.Unknown:
		return &t.counts.retrying
	}
	return &t.counts.waiting
}

// count moves the row to a class, or out of all if that is nil.
func (t *table) count(r *row, class *int) {
	if r.class != nil {
		*r.class--
	}
	if class != nil {
		*class++
	}
	r.class = class
}

// failed returns the rows that the stop rule counts as failed.
func (t *table) failed() []*row {
	return slices.DeleteFunc(t.sorted(), func(r *row) bool { return r.class != &t.counts.failed })
}

// sorted returns the rows in the order of the targets.
func (t *table) sorted() []*row {
	return slices.SortedFunc(maps.Values(t.rows), func(a, b *row) int { return a.status.ID.Compare(b.status.ID) })
}

// unique keeps the first row of each object, however many targets lead to it.
func unique(rows []*row) []*row {
	seen := map[object.Ref]bool{}
	return slices.DeleteFunc(rows, func(r *row) bool {
		ref := object.Ref{Kind: r.status.GroupKind(), Namespace: r.status.Namespace, Name: r.status.Name}
		repeated := seen[ref] && ref.Name != ""
		seen[ref] = true
		return repeated
	})
}

func (r *row) item(cluster string, v health.Verdict) Item {
	item := itemOf(cluster, r.status, v)
	item.Action, item.Warnings = r.action, slices.Concat(r.warnings, v.Warnings)
	return item
}

// itemOf returns the item for a status, with the given verdict.
func itemOf(cluster string, s observer.Status, v health.Verdict) Item {
	return Item{
		Cluster: cluster, APIVersion: s.APIVersion, Kind: s.Kind, Namespace: s.Namespace, Name: s.Name,
		Verdict: v, Skipped: s.Skipped, Hopeless: s.Permanent,
	}
}
