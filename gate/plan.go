package gate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/known"
)

// Setup adds a feature's controllers to a manager. A kubebuilder SetupWithManager method is one.
type Setup func(manager.Manager) error

// A plan is what the operator has asked for. It does not change after Start.
type plan struct {
	optional []apis.Kind
	required []apis.Need
	features []*feature
	off      []string
}

// When runs a feature while its need is Present. Each time that it arrives,
// setup gets a manager of its own, and all that it adds there is stopped when
// the need turns Absent. A run also starts afresh if one of the need's kinds
// changes its best version, scope or plural, or if one that it began with goes
// while an Any still holds.
//
// If setup or one of its runnables fails, the run is stopped and retried, and
// the rest of the operator goes on.
func (m *Manager) When(name string, need apis.Need, setup Setup) error {
	return m.add(&feature{name: name, need: need, setup: setup})
}

// RestartWhen is for a setup that cannot be undone or run twice. Start waits
// until the need is Present or Absent. If it is Present, setup runs once, on
// this Manager. If it is Absent and turns Present later, the Manager records
// an Event and stops gracefully, and Start returns ErrRestart.
func (m *Manager) RestartWhen(name string, need apis.Need, setup Setup) error {
	return m.add(&feature{name: name, need: need, setup: setup, atBoot: true})
}

func (m *Manager) add(f *feature) error {
	return m.amend(fmt.Sprintf("add the feature %q", f.name), func(p *plan) error {
		switch {
		case f.name == "" || f.need == nil || f.setup == nil:
			return errors.New("it takes a name, a need and a setup function")
		case p.feature(f.name) != nil:
			return errors.New("the name is taken")
		}
		if err := checkKinds(f.need.Kinds()); err != nil {
			return err
		}
		p.features = append(p.features, f)
		m.markOptional(f.need.Kinds())
		return nil
	})
}

// Require makes the readiness check fail while the need is not served, also on
// a standby. A kind that the need cannot do without is no longer optional, even
// if a feature names it; the parts of an Any are.
func (m *Manager) Require(need apis.Need) error {
	return m.amend("require an API", func(p *plan) error {
		if need == nil {
			return errors.New("the need is nil")
		}
		if err := checkKinds(need.Kinds()); err != nil {
			return err
		}
		p.required = append(p.required, need)
		m.markOptional(need.Kinds())
		return nil
	})
}

// Disable turns features off, before or after they are added. Their kinds are
// never asked about, unless another part of the operator uses them. Start fails
// on a name that no feature has. An empty name is ignored.
func (m *Manager) Disable(features ...string) error {
	return m.amend("disable features", func(p *plan) error {
		p.off = append(p.off, features...)
		return nil
	})
}

func (m *Manager) amend(action string, change func(*plan) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	err := errors.New("the manager has started")
	if !m.started {
		err = change(&m.plan)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", action, err)
	}
	return nil
}

func (m *Manager) markOptional(kinds []apis.Kind) {
	for _, kind := range kinds {
		m.kinds.SetOptional(kind, true)
	}
}

func (p *plan) feature(name string) *feature {
	if i := slices.IndexFunc(p.features, func(f *feature) bool { return f.name == name }); i >= 0 {
		return p.features[i]
	}
	return nil
}

// seal ends the planning, and says which kinds to ask about from the start.
func (m *Manager) seal(p *plan) error {
	for _, name := range p.off {
		if f := p.feature(name); f != nil {
			f.off = true
		} else if name != "" {
			names := make([]string, len(p.features))
			for i, f := range p.features {
				names[i] = f.name
			}
			return fmt.Errorf("there is no feature %q to disable; the features are [%s]", name, strings.Join(names, ", "))
		}
	}
	m.started = true

	m.kinds.View(serverKind())
	for _, need := range p.required {
		_, views := m.kinds.Follow(need)
		for _, v := range views {
			if essential(v.Kind, need) {
				m.kinds.SetOptional(v.Kind, false)
			}
		}
	}
	for _, f := range p.features {
		if !f.off {
			m.kinds.Follow(f.need)
		}
	}
	for _, kind := range p.optional {
		if !slices.ContainsFunc(p.features, func(f *feature) bool { return f.off && names(f.need, kind) }) {
			m.kinds.Follow(kind)
		}
	}
	return nil
}

// essential reports whether the need cannot be met without the kind.
func essential(kind apis.Kind, need apis.Need) bool {
	return need.State(func(other apis.Kind) apis.State {
		if other.String() == kind.String() {
			return apis.Absent
		}
		return apis.Present
	}) == apis.Absent
}

func names(need apis.Need, kind apis.Kind) bool {
	return slices.ContainsFunc(need.Kinds(), func(other apis.Kind) bool { return known.GroupKind(other) == known.GroupKind(kind) })
}

var kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9-]*$`)

// checkKinds refuses plurals, which discovery would accept: a Go type could not be matched to one that is Absent.
func checkKinds(kinds []apis.Kind) error {
	for _, kind := range kinds {
		if _, err := apis.ParseKind(kind.String()); err != nil || !kindName.MatchString(kind.Kind) || strings.Contains(kind.Group, "/") {
			return fmt.Errorf(`%q is not a kind: write it like apis.Kind{Group: "cert-manager.io", Kind: "Certificate", Versions: []string{"v1"}}`, kind)
		}
	}
	return nil
}
