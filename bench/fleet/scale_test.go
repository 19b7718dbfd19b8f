package fleet

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

const objects = 100

// A cost is the time and the allocated bytes of one run.
type cost struct{ seconds, allocated float64 }

// BenchmarkTenTimesTheMembers compares 100 members with 10. They share one API
// server, and each has a connection of its own and 100 ConfigMaps to show.
func BenchmarkTenTimesTheMembers(b *testing.B) {
	c, namespace := withConfigMaps(b)
	configMaps, err := apis.ParseType("configmaps")
	tc.Must(b, err)
	query := fleet.Query{Types: []apis.Type{configMaps}, Namespace: namespace}

	for _, work := range []struct {
		name string
		run  func(members []fleet.Member) (items int, err error)
	}{
		{"status", func(members []fleet.Member) (int, error) {
			report, err := rollout.Runner{Members: members}.Run(b.Context(), rollout.Operation{
				Options: wait.Options{Once: true},
				Do: func(ctx context.Context, m fleet.Member, opts wait.Options) (wait.Report, error) {
					return wait.Look(ctx, m.Config, []wait.Target{wait.Selection(query.Types, namespace, nil)}, opts)
				},
			})
			return len(report.Items), err
		}},
		{"list", func(members []fleet.Member) (int, error) {
			listing, err := fleet.List(b.Context(), members, query, fleet.Options{})
			return len(listing.Objects), err
		}},
		{"watch", func(members []fleet.Member) (items int, err error) {
			ctx, cancel := context.WithCancel(b.Context())
			defer cancel()
			_, err = fleet.Watch(ctx, members, query, fleet.Options{}, fleet.Handler{OnChange: func(fleet.Event) {
				items++
				if items == objects*len(members) {
					cancel()
				}
			}})
			return items, err
		}},
	} {
		b.Run(work.name, func(b *testing.B) {
			var few, many cost
			for b.Loop() {
				for n, total := range map[int]*cost{10: &few, 100: &many} {
					members := make([]fleet.Member, n)
					for i := range members {
						members[i] = fleet.Member{Name: fmt.Sprint("member-", i), Config: c.Config()}
					}
					runtime.GC()
					before, started := allocated(), time.Now()
					items, err := work.run(members)
					total.seconds += time.Since(started).Seconds()
					total.allocated += allocated() - before
					if err != nil || items != n*objects {
						b.Fatalf("%d members returned %d items: %v", n, items, err)
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(many.seconds/float64(b.N), "s-at-100")
			b.ReportMetric(many.seconds/few.seconds, "times-the-time")
			b.ReportMetric(many.allocated/few.allocated, "times-allocated")
		})
	}
}

func allocated() float64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.TotalAlloc)
}

func withConfigMaps(b *testing.B) (c *tc.Cluster, namespace string) {
	c = tc.Start(b, tc.Options{NoControllers: true, NoNode: true})
	namespace = c.Namespace(b)
	for i := range objects {
		c.Apply(b, namespace, tc.ConfigMap(fmt.Sprint("config-", i)))
	}
	return c, namespace
}
