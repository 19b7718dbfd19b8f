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
	"github.com/upyet/upyet/wait"
)

// fewMembers is the most members whose every change gets a line.
const fewMembers = 5

// FleetProgress prints what changes in a fleet. In a large one that is each
// member's first trouble, what no member has said before, and every tenth of
// the members that ends. It is safe for concurrent use.
type FleetProgress struct {
	Text    Text
	Out     io.Writer
	Began   time.Time
	Members int

	mu        sync.Mutex
	said      map[string]string
	ended, up int
}

// Change takes news of an object.
func (p *FleetProgress) Change(e wait.Event) {
	if item := e.Item; item.Reason != apply.NotApplied {
		trouble := item.State == health.Failed || item.State == health.Unknown && item.Reason != wait.NotAsked
		p.news(item.Cluster, item.APIVersion+" "+item.String(), item.Kind+" "+item.Name+" "+string(item.Reason), p.Text.progressLine(item), trouble)
	}
}

// APIChange takes news of an API.
func (p *FleetProgress) APIChange(item rollout.APIItem) {
	p.news(item.Cluster, item.String(), item.String()+" "+string(item.Reason), apiName(item)+"  "+item.Message, item.State == apis.Unknown)
}

func (p *FleetProgress) news(cluster, object, gist, line string, trouble bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key, value := cluster+"\n"+object, line
	switch {
	case p.Members <= fewMembers:
	case trouble:
		key, value = cluster, "trouble"
	default:
		key, value = "\n"+gist, "said"
	}
	if p.said == nil {
		p.said = map[string]string{}
	}
	if p.said[key] != value {
		p.said[key] = value
		p.print(cluster + ": " + line)
	}
}

// Wave takes the start of a wave.
func (p *FleetProgress) Wave(wave, of int, members []fleet.Member) {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Name
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.print(fmt.Sprintf("wave %d of %d: %s", wave, of, rollout.Some(names)))
}

// End takes the end of a member.
func (p *FleetProgress) End(run rollout.Run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended++; run.ExitCode == wait.ExitOK {
		p.up++
	}
	if p.Members > fewMembers && p.ended*10/p.Members > (p.ended-1)*10/p.Members {
		p.print(fmt.Sprintf("%d of %d clusters have ended, %d of them well", p.ended, p.Members, p.up))
	}
}

func (p *FleetProgress) print(line string) { printProgress(p.Out, time.Since(p.Began), line) }
