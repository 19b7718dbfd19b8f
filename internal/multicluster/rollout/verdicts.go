package rollout

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// Asker is as wait.Until is, for one member.
type Asker func(context.Context, fleet.Member, wait.Options) (wait.Report, error)

// Question is an apply, a wait or a look.
type Question struct {
	Ask Asker
	// Options are passed on with the member's name. Calls of their OnChange do not overlap.
	Options wait.Options
	// Applies are the objects that Ask writes, if it does.
	Applies []manifest.Object
}

// Verdicts has the items of all members, in their order.
type Verdicts struct {
	wait.Report
	Clusters []Cluster[health.State] `json:"clusters"`
}

// Judge puts the question to the members. An error means that the arguments are unusable, and nothing was sent.
func (p Plan) Judge(ctx context.Context, q Question) (Verdicts, error) {
	reports, errs := make([]wait.Report, len(p.Members)), make([]error, len(p.Members))
	var telling sync.Mutex
	types, end := newGlossary(ctx, p.Members)
	defer end()
	q.Options.Elsewhere = types.find
	runs, enough := p.run(ctx, job{timeout: q.Options.Timeout, looks: q.Options.Once, do: func(ctx context.Context, i int, t *turn) wait.ExitCode {
		opts, unsent := q.Options, backlog{}
		opts.Cluster = p.Members[i].Name
		opts.OnChange = func(e wait.Event) {
			if len(q.Applies) > 0 {
				t.setWriting(unsent.advances(e.Item))
			}
			if q.Options.OnChange != nil {
				telling.Lock()
				defer telling.Unlock()
				q.Options.OnChange(e)
			}
		}
		errs[i] = ask(p.Members[i], func(m fleet.Member) (err error) {
			if reports[i], err = q.Ask(ctx, m, opts); reports[i].ExitCode == wait.ExitInterrupted {
				return nil
			}
			return err
		})
		if discovery.IsUnusable(errs[i]) {
			for _, item := range q.failure(Run{Name: opts.Cluster, Namespace: p.Members[i].Namespace}, nil, errs[i]).Items {
				opts.OnChange(wait.Event{Time: time.Now(), Item: item})
			}
		}
		if errs[i] != nil {
			return wait.ExitUsage
		}
		if i < p.beforeLastWave() {
			reports[i] = withoutUnsettled(reports[i], opts)
		}
		return reports[i].ExitCode
	}})
	if err := usage(runs, errs); err != nil {
		return Verdicts{}, err
	}

	var v Verdicts
	items, unscoped, reached := []wait.Item{}, unscopedKinds(reports), lastWave(runs)
	for i, run := range runs {
		r := reports[i]
		switch {
		case run.Untouched:
			r = q.standIn(run, unscoped, health.Verdict{State: health.NotYet, Reason: apply.NotApplied, Message: "not applied: the run stopped before this cluster's turn"})
		case errs[i] != nil:
			r = q.failure(run, unscoped, errs[i])
		case run.Unfinished && len(r.Items) == 0:
			r = q.standIn(run, unscoped, health.Verdict{Reason: wait.NotAsked, Message: "the API server has not answered yet"})
		case run.Unfinished:
			// What looks done was not confirmed.
			r.ExitCode = max(q.Options.Summarize(r.Items).ExitCode, wait.ExitNotYet)
		}
		run.ExitCode = r.ExitCode
		items, v.Clusters = append(items, r.Items...), append(v.Clusters, Cluster[health.State]{run, r.State})
		if n := countUnsent(r.Items); run.Unfinished && n > 0 {
			r.Warnings = append(r.Warnings, fmt.Sprintf("stopped with %d of %d objects not applied; apply again to finish", n, len(r.Items)))
		}
		if run.Wave < reached && slices.ContainsFunc(r.Items, unproven) {
			r.Warnings = append(r.Warnings, "the next wave began though some objects cannot be tracked; --strict stops there")
		}
		reports[i] = r
	}
	v.Report = q.Options.Summarize(items)
	v.ExitCode, v.Warnings = exitCode(ctx, v.Clusters, enough), mergeWarnings(runs, reports)
	return v, nil
}

// withoutUnsettled takes back the Available that a timeout has made of a settle time, so that it starts no wave.
func withoutUnsettled(r wait.Report, opts wait.Options) wait.Report {
	if r.ExitCode != wait.ExitOK {
		return r
	}
	for i, item := range r.Items {
		if item.State == health.Available && item.Reason == health.Settling && !item.Skipped {
			r.Items[i].State, r.Items[i].Message = health.NotYet, item.Message+", but the next wave needs pods that have settled; raise --timeout"
			r.State, r.ExitCode = health.NotYet, wait.ExitNotYet
			opts.OnChange(wait.Event{Time: time.Now(), Item: r.Items[i]})
		}
	}
	return r
}

// lastWave is the last one that began.
func lastWave(runs []Run) (wave int) {
	for _, run := range runs {
		if !run.Untouched {
			wave = run.Wave
		}
	}
	return wave
}

// unproven leaves out what the user chose not to wait for.
func unproven(item wait.Item) bool {
	return item.State == health.Untrackable && !item.Skipped && item.Reason != apply.DryRun && item.Reason != apply.NotValidated
}

// ask connects first, so that a member that cannot be asked is not taken for bad arguments.
func ask(m fleet.Member, do func(fleet.Member) error) error {
	conn, err := discovery.Connect(m.Config, m.Err)
	if err != nil {
		return err
	}
	defer conn.Close()
	m.Config = conn.Config()
	return do(m)
}

func (q Question) failure(run Run, unscoped map[schema.GroupKind]bool, err error) wait.Report {
	return q.standIn(run, unscoped, discovery.Answer{Result: finding(err)}.Verdict())
}

// standIn is the report of a member that has none of its own.
func (q Question) standIn(run Run, unscoped map[schema.GroupKind]bool, v health.Verdict) wait.Report {
	items := []wait.Item{{Cluster: run.Name, Verdict: v}}
	if len(q.Applies) > 0 {
		items = make([]wait.Item, len(q.Applies))
	}
	for i, obj := range q.Applies {
		items[i] = wait.Item{
			Cluster: run.Name, APIVersion: obj.GetAPIVersion(), Kind: obj.GetKind(), Name: cmp.Or(obj.GetName(), obj.GetGenerateName()),
			Verdict: v, Action: wait.NotApplied,
		}
		if !unscoped[items[i].GroupKind()] {
			items[i].Namespace = cmp.Or(obj.GetNamespace(), run.Namespace)
		}
	}
	return q.Options.Summarize(items)
}

// unscopedKinds are those that some member has found to have no namespace.
func unscopedKinds(reports []wait.Report) map[schema.GroupKind]bool {
	kinds := map[schema.GroupKind]bool{}
	for _, r := range reports {
		for _, item := range r.Items {
			if item.Namespace == "" {
				kinds[item.GroupKind()] = true
			}
		}
	}
	return kinds
}

// mergeWarnings says each once, with the members that it concerns.
func mergeWarnings(runs []Run, reports []wait.Report) []string {
	var texts []string
	names := map[string][]string{}
	for i, r := range reports {
		for _, text := range r.Warnings {
			if names[text] == nil {
				texts = append(texts, text)
			}
			names[text] = append(names[text], runs[i].Name)
		}
	}
	for i, text := range texts {
		texts[i] = Some(slices.Compact(names[text])) + ": " + text
	}
	return texts
}
