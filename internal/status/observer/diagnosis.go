package observer

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/status/diagnose"
)

const (
	// MaxDiagnosed is how many objects are diagnosed in one batch.
	MaxDiagnosed = 200
	// diagnosisWorkers is how many are diagnosed at the same time.
	diagnosisWorkers = 16
	// diagnosisTimeout is how long a batch may take.
	diagnosisTimeout = 5 * time.Second
	// diagnosisDelay is how long a verdict that names no cause lasts before it is diagnosed.
	diagnosisDelay = 5 * time.Second
)

// A diagnoser finds the causes of verdicts that name none, in the background.
type diagnoser struct {
	o       *Observer
	cluster *diagnose.Cluster
	caches  map[*objectEntry]*diagnosisCache
	// undiagnosed holds the time since which each entry has needed a diagnosis.
	undiagnosed map[*objectEntry]time.Time
	// batch is set while one is due or running.
	batch *time.Timer
}

// A diagnosisCache is what is known about why one object is not available.
type diagnosisCache struct {
	uid types.UID
	// latest is the object's verdict.
	latest health.Verdict
	// reason is the present one, if it names no cause. diagnosed are those that have had their diagnosis.
	reason    health.Reason
	diagnosed []health.Reason
	// crashes are a Job's last, as its pods may be deleted when it fails.
	crashes []health.Cause
	// last is the last diagnosis, or nil.
	last *diagnosisJob
}

type diagnosisJob struct {
	obj *unstructured.Unstructured
	// before and after are the verdict without and with the diagnosis.
	before, after health.Verdict
}

func newDiagnoser(o *Observer, client *apis.Client) *diagnoser {
	return &diagnoser{
		o: o, cluster: &diagnose.Cluster{Conn: o.conn, APIs: client},
		caches: map[*objectEntry]*diagnosisCache{}, undiagnosed: map[*objectEntry]time.Time{},
	}
}

// Explain diagnoses the statuses now, failures first, and replaces their verdicts. It returns
// how many it left out for being more than MaxDiagnosed. If the Observer's context
// has ended, it sends no request, and uses the diagnoses that were made earlier.
func (o *Observer) Explain(statuses []*Status) (omitted int) {
	var chosen []*Status
	for _, failed := range []bool{true, false} {
		for _, s := range statuses {
			if s.Last != nil && diagnose.Applies(s.Verdict) && (s.State == health.Failed) == failed {
				chosen = append(chosen, s)
			}
		}
	}
	if o.ctx.Err() != nil {
		for _, s := range chosen {
			s.Verdict = *cmp.Or(s.Diagnosis, &s.Verdict)
		}
		return 0
	}
	jobs := make([]*diagnosisJob, min(len(chosen), MaxDiagnosed))
	for i := range jobs {
		jobs[i] = &diagnosisJob{obj: chosen[i].Last, before: chosen[i].Verdict}
	}
	o.diagnoser.run(jobs)
	if o.ctx.Err() == nil {
		for i, job := range jobs {
			chosen[i].Verdict = job.after
		}
	}
	return len(chosen) - len(jobs)
}

// run fills in the jobs. It may be called from any goroutine.
func (d *diagnoser) run(jobs []*diagnosisJob) {
	ctx, cancel := context.WithTimeout(d.o.ctx, diagnosisTimeout)
	defer cancel()
	env := d.o.env()
	opts := diagnose.Options{Env: env, Latest: cmp.Or(env.ServerNow, env.Now), NoLogs: d.o.opts.NoLogs}
	source := d.cluster.Snapshot(env)
	var workers errgroup.Group
	workers.SetLimit(diagnosisWorkers)
	for _, job := range jobs {
		workers.Go(func() error {
			job.after = diagnose.Explain(ctx, source, job.obj, job.before, opts)
			return nil
		})
	}
	_ = workers.Wait()
}

// update completes the entry's new status with what is known, and queues it if it needs a diagnosis.
func (d *diagnoser) update(e *objectEntry) {
	s := &e.status
	if s.Last == nil || !d.o.opts.Mode.watches() {
		s.Diagnosis = nil
		return
	}
	cache := d.caches[e]
	if cache == nil || cache.uid != s.Last.GetUID() {
		cache = &diagnosisCache{uid: s.Last.GetUID()}
		d.caches[e] = cache
	}
	if s.DecidedBy != "" {
		if isJob(s.Last) {
			d.keepCrashes(cache, s)
		}
		d.setReason(e, cache, reasonWithoutCause(s.Verdict))
	}

	// A changed verdict has lost the causes that were found for the old one.
	foundCauses := cache.last != nil && len(cache.last.after.Causes) > len(cache.last.before.Causes)
	if foundCauses && cache.reason != "" && d.undiagnosed[e].IsZero() && !reflect.DeepEqual(s.Verdict, cache.latest) {
		d.enqueue(e)
	}
	cache.latest, s.Diagnosis = s.Verdict, nil
	if cache.last != nil && reflect.DeepEqual(s.Verdict, cache.last.before) {
		s.Diagnosis = &cache.last.after
	}
}

// reasonWithoutCause returns the reason of a NotYet that does not say what is wrong, and otherwise nothing.
func reasonWithoutCause(v health.Verdict) health.Reason {
	switch {
	case v.State != health.NotYet:
		return ""
	case v.DecidedBy != health.BuiltIn, v.Reason == health.Starting:
		return v.Reason
	case len(v.Causes) > 0 && v.Causes[0].Reason == health.Starting:
		return health.Starting
	}
	return ""
}

func (d *diagnoser) setReason(e *objectEntry, cache *diagnosisCache, reason health.Reason) {
	if reason == cache.reason {
		return
	}
	cache.reason = reason
	delete(d.undiagnosed, e)
	if reason != "" && !slices.Contains(cache.diagnosed, reason) {
		d.enqueue(e)
	}
}

// keepCrashes remembers a Job's crashes, and reads the log at once: a Job that
// restarts in place, or has a TTL, loses its pods when it fails.
func (d *diagnoser) keepCrashes(cache *diagnosisCache, s *Status) {
	crashes := slices.DeleteFunc(slices.Clone(s.Causes), func(c health.Cause) bool { return c.Container == "" || c.Reason == health.NotReady })
	if len(crashes) == 0 {
		if s.State == health.Failed && len(cache.crashes) > 0 {
			s.Causes = cache.crashes
		}
		return
	}
	if first := crashes[0]; !d.o.opts.NoLogs && (len(cache.crashes) == 0 || cache.crashes[0].Name != first.Name) {
		pod := object.Ref{Kind: schema.GroupKind{Kind: first.Kind}, Namespace: s.Last.GetNamespace(), Name: first.Name}
		d.o.running.Go(func() {
			_, _ = d.cluster.Log(d.o.ctx, diagnose.Container{Pod: pod, Name: first.Container, Run: diagnose.Ended})
		})
	}
	cache.crashes = crashes
}

func (d *diagnoser) enqueue(e *objectEntry) {
	d.undiagnosed[e] = time.Now()
	d.schedule()
}

// schedule starts one timer for all entries, as those of a batch share what is read.
func (d *diagnoser) schedule() {
	if d.batch == nil && len(d.undiagnosed) > 0 {
		d.batch = time.AfterFunc(diagnosisDelay, func() { d.o.post(d.startBatch) })
	}
}

func (d *diagnoser) startBatch() {
	var entries []*objectEntry
	var jobs []*diagnosisJob
	for e, since := range d.undiagnosed {
		if time.Since(since) < diagnosisDelay/2 || len(jobs) == MaxDiagnosed {
			continue
		}
		delete(d.undiagnosed, e)
		cache := d.caches[e]
		cache.diagnosed = append(cache.diagnosed, cache.reason)
		if e.status.Last != nil && e.status.State == health.NotYet {
			entries, jobs = append(entries, e), append(jobs, &diagnosisJob{obj: e.status.Last, before: e.status.Verdict})
		}
	}
	d.o.running.Go(func() {
		d.run(jobs)
		d.o.post(func() { d.finishBatch(entries, jobs) })
	})
}

// finishBatch reports each diagnosis whose verdict has not changed meanwhile.
func (d *diagnoser) finishBatch(entries []*objectEntry, jobs []*diagnosisJob) {
	for i, e := range entries {
		if cache := d.caches[e]; cache != nil && reflect.DeepEqual(e.status.Verdict, jobs[i].before) {
			cache.last, e.status.Diagnosis = jobs[i], &jobs[i].after
			d.o.opts.OnStatus(e.status)
		}
	}
	d.batch = nil
	d.schedule()
}

func (d *diagnoser) forget(e *objectEntry) {
	delete(d.caches, e)
	delete(d.undiagnosed, e)
}

func (d *diagnoser) stop() {
	if d.batch != nil {
		d.batch.Stop()
	}
}
