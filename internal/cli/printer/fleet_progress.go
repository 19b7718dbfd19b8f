package printer

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/internal/phrase"
	"github.com/upyet/upyet/wait"
)

// smallFleet is the largest number of members for which every change is printed.
const smallFleet = 5

// FleetProgress prints a fleet's progress as lines. For a large fleet it prints only each member's
// first problem, statuses that no member has reported before, and a count each time another tenth
// of the members has finished. It is safe for concurrent use.
type FleetProgress struct {
	Text    Text
	Out     io.Writer
	Started time.Time
	Members int

	mu                  sync.Mutex
	printed             map[string]string
	finished, succeeded int
}

// Update reports an object's new verdict.
func (p *FleetProgress) Update(e wait.Event) {
	if item := e.Item; item.Reason != apply.NotApplied {
		problem := item.State == health.Failed || item.State == health.Unknown && item.Reason != wait.NotAsked
		p.printIfNew(item.Cluster, item.APIVersion+" "+item.String(), item.Kind+" "+item.Name+" "+string(item.Reason), p.Text.progressLine(item), problem)
	}
}

// UpdateAPI reports an API's new status.
func (p *FleetProgress) UpdateAPI(item rollout.APIItem) {
	p.printIfNew(item.Cluster, item.String(), item.String()+" "+string(item.Reason), apiName(item)+"  "+item.Message, item.State == apis.Unknown)
}

// printIfNew prints the line unless an equivalent one has been printed. status identifies it across clusters.
func (p *FleetProgress) printIfNew(cluster, object, status, line string, problem bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key, value := cluster+"\n"+object, line
	switch {
	case p.Members <= smallFleet:
	case problem:
		key, value = cluster, "problem"
	default:
		key, value = "\n"+status, "printed"
	}
	if p.printed == nil {
		p.printed = map[string]string{}
	}
	if p.printed[key] != value {
		p.printed[key] = value
		p.printLine(cluster + ": " + line)
	}
}

// StartWave reports the start of a wave.
func (p *FleetProgress) StartWave(wave, total int, members []fleet.Member) {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Name
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.printLine(fmt.Sprintf("wave %d of %d: %s", wave, total, phrase.List(names)))
}

// FinishMember reports that a member has finished.
func (p *FleetProgress) FinishMember(result rollout.MemberResult) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.finished++
	if result.ExitCode == wait.ExitOK {
		p.succeeded++
	}
	if p.Members > smallFleet && p.finished*10/p.Members > (p.finished-1)*10/p.Members {
		p.printLine(fmt.Sprintf("%d of %d clusters have ended, %d of them well", p.finished, p.Members, p.succeeded))
	}
}

func (p *FleetProgress) printLine(line string) { printProgress(p.Out, time.Since(p.Started), line) }
