package work_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/work/internal/api"
)

// spawn runs the agent as users do.
func (s *fixture) spawn(program string) (kill func()) {
	cmd := exec.Command(program, "agent", "--member", s.name, "--identity", "only", //nolint:noctx // Its clean-up kills it, and waits.
		"--hub-kubeconfig", s.toHub.Kubeconfig(s.t), "--kubeconfig", s.toMember.Kubeconfig(s.t))
	cmd.Stderr = newAgentLog(s.t)
	tc.Must(s.t, cmd.Start())
	kill = sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	s.t.Cleanup(kill)
	return kill
}

// A fuse lets so many writes reach their server, and withholds the answer to the last.
type fuse struct {
	mu   sync.Mutex
	left int
}

func (f *fuse) fault() tc.Fault {
	return tc.Fault(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		f.mu.Lock()
		f.left--
		switch {
		case f.left > 0:
			server.ServeHTTP(w, r)
		case f.left == 0:
			server.ServeHTTP(httptest.NewRecorder(), r)
		}
		blown := f.left <= 0
		f.mu.Unlock()
		if blown {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}
	}).When(isWrite)
}

func (f *fuse) blown() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.left <= 0
}

// While the agent is dead, the Work drops what it was working on, and a stranger takes a name that is free.
func TestAgentKilledAfterEachWrite(t *testing.T) {
	program, err := tc.Build(t.Context(), "cmd/upyet", t.Output())
	tc.Must(t, err)
	three := []string{tc.ConfigMap("a"), tc.ConfigMap("b"), tc.ConfigMap("c")}
	for name, phase := range map[string]struct {
		before  []string
		act     func(*fixture)
		deletes bool
		// steps is the least number of writes that the phase takes.
		steps int
	}{
		"apply":    {act: func(s *fixture) { s.putWork("", three...) }, steps: 8},
		"prune":    {before: three, act: func(s *fixture) { s.putWork("", tc.ConfigMap("a"), tc.ConfigMap("d")) }, steps: 6},
		"clean-up": {before: three, act: (*fixture).deleteWork, deletes: true, steps: 6},
	} {
		t.Run(name, func(t *testing.T) {
			onFleets(t, func(t *testing.T, f *fleet) {
				for step := 1; ; step++ {
					s := f.newFixture(t)
					s.member.Apply(t, s.ns, tc.ConfigMap("bystander"))
					kill := s.spawn(program)
					if phase.before != nil {
						s.deploy("", phase.before...)
					}
					killed := s.killAfter(step, phase.act, phase.deletes)
					kill()
					if !killed {
						if step <= phase.steps {
							t.Errorf("it was done in %d writes", step-1)
						}
						return
					}
					s.recover(program, phase.deletes)
				}
			})
		})
	}
}

// killAfter acts, and reports whether the agent got to that many writes before it was done.
func (s *fixture) killAfter(writes int, act func(*fixture), deletes bool) bool {
	f := &fuse{left: writes}
	s.toHub.Set(f.fault())
	s.toMember.Set(f.fault())
	act(s)
	tc.Eventually(s.t, func() error {
		obj, err := s.hub.Get(s.t, s.hubNS, tc.Work(s.work, ""))
		if f.blown() || deletes && apierrors.IsNotFound(err) {
			return nil
		}
		tc.Must(s.t, err)
		if status := api.ReadStatus(obj); formatConditions(status.Conditions) == allWell && status.Conditions[0].ObservedGeneration == obj.GetGeneration() {
			return nil
		}
		return errors.New("the agent is neither done nor at that write")
	})
	return f.blown()
}

func (s *fixture) recover(program string, deleted bool) {
	s.toHub.Heal()
	s.toMember.Heal()
	foreign := []string{"bystander"}
	if !slices.Contains(s.configMaps(), "b") {
		s.member.Apply(s.t, s.ns, tc.ConfigMap("b", "of: stranger"))
		foreign = []string{"b[of:stranger]", "bystander"}
	}
	if !deleted {
		s.putWork("", tc.ConfigMap("a", "k: last"))
	}
	defer s.spawn(program)()
	if !deleted {
		s.awaitConditions(allWell, well)
		s.expectConfigMaps(append([]string{"a[k:last]"}, foreign...)...)
		s.deleteWork()
	}
	s.awaitCleanUp()
	s.expectConfigMaps(foreign...)
}
