package wait

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/status/diagnose"
)

const (
	// diagnosisLimit is how long a search for causes may take.
	diagnosisLimit = 5 * time.Second
	// puzzling is how long a verdict that names no cause stands before one is looked for.
	puzzling = 5 * time.Second
	// maxDiagnosed objects are looked into, diagnosedAtOnce at a time.
	maxDiagnosed    = 200
	diagnosedAtOnce = 16
)

// A casebook is what a wait remembers about why one object is not available.
type casebook struct {
	uid types.UID
	// puzzle is the present reason, if it names no cause. solved are those that have been looked into.
	puzzle health.Reason
	solved []health.Reason
	// crashes are a Job's last, as its pods may be deleted when it fails.
	crashes []health.Cause
	// explained is the last diagnosis, and of is the item that it was made for.
	explained, of Item
}

type patient struct {
	entry *entry
	obj   *unstructured.Unstructured
	// before and after are the item without and with the diagnosis.
	before, after Item
}

// diagnose may be called from any goroutine, and touches no entry.
func (w *waiter) diagnose(ctx context.Context, patients []patient) {
	ctx, cancel := context.WithTimeout(ctx, diagnosisLimit)
	defer cancel()
	opts := w.opts.diagnosis(time.Now())
	opts.Env.ServerNow = w.conn.ServerTime(opts.Env.Now)
	opts.Latest = cmp.Or(opts.Env.ServerNow, opts.Latest)
	source := w.cluster.Look(opts.Env)
	turns := make(chan struct{}, diagnosedAtOnce)
	var running sync.WaitGroup
	for i := range patients {
		p := &patients[i]
		turns <- struct{}{}
		running.Go(func() {
			defer func() { <-turns }()
			p.after = p.before
			p.after.Verdict = diagnose.Explain(ctx, source, p.obj, p.before.Verdict, opts)
		})
	}
	running.Wait()
}

func (o Options) diagnosis(now time.Time) diagnose.Options {
	return diagnose.Options{Env: health.Env{Now: now, Grace: o.Grace, Rules: o.Rules}, Latest: now, NoLogs: o.NoLogs}
}

// explain completes the causes for the report, those of failures first.
func (w *waiter) explain(entries []*entry) (warnings []string) {
	var patients []patient
	for _, failed := range []bool{true, false} {
		for _, e := range entries {
			if e.last != nil && diagnose.Applies(e.item.Verdict) && (e.item.State == health.Failed) == failed && !w.opts.Deleted {
				patients = append(patients, patient{entry: e, obj: e.last, before: e.item})
			}
		}
	}
	if w.ctx.Err() != nil {
		// Nothing more may be asked, so what was found earlier has to do.
		for _, p := range patients {
			if reflect.DeepEqual(p.before, p.entry.casebook.of) {
				p.entry.item = p.entry.casebook.explained
			}
		}
		return nil
	}
	if left := len(patients) - maxDiagnosed; left > 0 {
		patients = patients[:maxDiagnosed]
		warnings = []string{fmt.Sprintf("logs, Events and owned objects were read for %d objects, and not for the other %d", maxDiagnosed, left)}
	}
	w.diagnose(w.ctx, patients)
	for _, p := range patients {
		if w.ctx.Err() == nil {
			p.entry.item = p.after
		}
	}
	return warnings
}

// observeCauses keeps a Job's crashes, and marks a verdict that needs looking into while the wait goes on.
func (w *waiter) observeCauses(e *entry, v health.Verdict) health.Verdict {
	if e.last == nil || w.opts.Once || v.DecidedBy == "" {
		return v
	}
	book := &e.casebook
	if book.uid != e.last.GetUID() {
		*book = casebook{uid: e.last.GetUID()}
	}
	if isJob(e.last) {
		v = w.keepCrashes(e, v)
	}

	var puzzle health.Reason
	switch {
	case v.State != health.NotYet:
	case v.DecidedBy != health.BuiltIn, v.Reason == health.Starting:
		puzzle = v.Reason
	case len(v.Causes) > 0 && v.Causes[0].Reason == health.Starting:
		puzzle = health.Starting
	}
	if puzzle != book.puzzle {
		book.puzzle = puzzle
		if delete(w.puzzles, e); puzzle != "" && !slices.Contains(book.solved, puzzle) {
			w.puzzles[e] = time.Now()
			w.scheduleSweep()
		}
	}
	return v
}

// diagnoseAgain is for an item that has changed, and so has lost the causes that were found for it.
func (w *waiter) diagnoseAgain(e *entry) {
	if book := &e.casebook; book.puzzle != "" && len(book.explained.Causes) > len(book.of.Causes) && w.puzzles[e].IsZero() {
		w.puzzles[e] = time.Now()
		w.scheduleSweep()
	}
}

// keepCrashes reads the log at once: a Job that restarts in place, or has a TTL, loses its pods when it fails.
func (w *waiter) keepCrashes(e *entry, v health.Verdict) health.Verdict {
	book := &e.casebook
	crashes := slices.DeleteFunc(slices.Clone(v.Causes), func(c health.Cause) bool { return c.Container == "" || c.Reason == health.NotReady })
	if len(crashes) == 0 {
		if v.State == health.Failed && len(book.crashes) > 0 {
			v.Causes = book.crashes
		}
		return v
	}
	if first := crashes[0]; !w.opts.NoLogs && (len(book.crashes) == 0 || book.crashes[0].Name != first.Name) {
		pod := object.RefTo(e.last)
		pod.Kind.Group, pod.Kind.Kind, pod.Name = "", first.Kind, first.Name
		w.running.Go(func() {
			_, _ = w.cluster.Log(w.ctx, diagnose.Container{Pod: pod, Name: first.Container, Run: diagnose.Ended})
		})
	}
	book.crashes = crashes
	return v
}

// scheduleSweep looks into all puzzles together, as they share what is read.
func (w *waiter) scheduleSweep() {
	if w.sweep == nil && len(w.puzzles) > 0 {
		w.sweep = time.AfterFunc(puzzling, func() { w.post(w.sweepPuzzles) })
	}
}

func (w *waiter) sweepPuzzles() {
	var patients []patient
	for e, since := range w.puzzles {
		if time.Since(since) >= puzzling/2 && len(patients) < maxDiagnosed {
			delete(w.puzzles, e)
			e.casebook.solved = append(e.casebook.solved, e.casebook.puzzle)
			if e.last != nil && e.standing == open {
				patients = append(patients, patient{entry: e, obj: e.last, before: e.item})
			}
		}
	}
	w.running.Go(func() {
		w.diagnose(w.ctx, patients)
		w.post(func() {
			for _, p := range patients {
				if !reflect.DeepEqual(p.entry.item, p.before) {
					continue
				}
				p.entry.casebook.explained, p.entry.casebook.of = p.after, p.before
				if len(p.after.Causes) > len(p.before.Causes) {
					w.announce(p.entry, p.after)
				}
			}
			w.sweep = nil
			w.scheduleSweep()
		})
	})
}
