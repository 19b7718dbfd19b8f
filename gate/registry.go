package gate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/kindstate"
)

// Setup adds a feature's controllers to a manager. A kubebuilder SetupWithManager method is one.
type Setup func(manager.Manager) error

// A registry holds the kinds and features that the operator has declared. It
// does not change after Start.
type registry struct {
	optional []apis.Kind
	required []apis.Need
	features []*feature
	disabled []string
}

// When runs a feature while its need is Present. Each time the need becomes
// Present, setup is called with a manager for that run, and everything that it
// adds there is stopped when the need becomes Absent. A run is also restarted
// if one of the need's kinds changes its best version, scope or plural, or if a
// kind that was served at its start is removed while an Any still holds.
//
// If setup or one of its runnables fails, the run is stopped and retried with a
// backoff, and the rest of the operator keeps running.
func (m *Manager) When(name string, need apis.Need, setup Setup) error {
	return m.add(&feature{name: name, need: need, setup: setup})
}

// RestartWhen is for a setup that cannot be undone or run twice. Start waits
// until the need is Present or Absent. If it is Present, setup runs once, on
// this Manager. If it is Absent and becomes Present later, the Manager records
// an Event and stops gracefully, and Start returns ErrRestart.
func (m *Manager) RestartWhen(name string, need apis.Need, setup Setup) error {
	return m.add(&feature{name: name, need: need, setup: setup, needsRestart: true})
}

func (m *Manager) add(f *feature) error {
	return m.beforeStart(fmt.Sprintf("add the feature %q", f.name), func(r *registry) error {
		switch {
		case f.name == "" || f.need == nil || f.setup == nil:
			return errors.New("it takes a name, a need and a setup function")
		case r.feature(f.name) != nil:
			return errors.New("the name is taken")
		}
		if err := checkKinds(f.need.Kinds()); err != nil {
			return err
		}
		r.features = append(r.features, f)
		m.markOptional(f.need.Kinds())
		return nil
	})
}

// Require makes the readiness check fail while the need is not served, also on
// a replica that is not the leader. A kind that the need cannot be met without
// is no longer optional, even if a feature names it. The alternatives of an Any
// are optional.
func (m *Manager) Require(need apis.Need) error {
	return m.beforeStart("require an API", func(r *registry) error {
		if need == nil {
			return errors.New("the need is nil")
		}
		if err := checkKinds(need.Kinds()); err != nil {
			return err
		}
		r.required = append(r.required, need)
		m.markOptional(need.Kinds())
		return nil
	})
}

// Disable turns features off, before or after they are added. No request is
// sent for their kinds, unless another part of the operator uses them. Start
// fails on a name that no feature has. An empty name is ignored.
func (m *Manager) Disable(features ...string) error {
	return m.beforeStart("disable features", func(r *registry) error {
		r.disabled = append(r.disabled, features...)
		return nil
	})
}

// beforeStart applies a change to the registry. It returns an error if the manager has started.
func (m *Manager) beforeStart(action string, change func(*registry) error) error {
	if m.isZero() {
		return fmt.Errorf("%s: %w", action, errNoManager)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	err := errors.New("the manager has started")
	if !m.started {
		err = change(&m.registry)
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

func (r *registry) feature(name string) *feature {
	if i := slices.IndexFunc(r.features, func(f *feature) bool { return f.name == name }); i >= 0 {
		return r.features[i]
	}
	return nil
}

// declares reports whether the operator has named exactly this kind, with these versions.
func (r *registry) declares(kind apis.Kind) bool {
	kinds := slices.Clone(r.optional)
	for _, need := range r.required {
		kinds = append(kinds, need.Kinds()...)
	}
	for _, f := range r.features {
		kinds = append(kinds, f.need.Kinds()...)
	}
	return slices.ContainsFunc(kinds, func(other apis.Kind) bool { return other.String() == kind.String() })
}

// finishRegistration freezes the registry, and starts tracking the kinds that it declares.
func (m *Manager) finishRegistration(r *registry) error {
	for _, name := range r.disabled {
		if f := r.feature(name); f != nil {
			f.disabled = true
		} else if name != "" {
			names := make([]string, len(r.features))
			for i, f := range r.features {
				names[i] = f.name
			}
			return fmt.Errorf("there is no feature %q to disable; the features are [%s]", name, strings.Join(names, ", "))
		}
	}
	m.started = true

	m.kinds.Get(serverKind())
	for _, need := range r.required {
		_, statuses := m.kinds.Follow(need)
		for _, status := range statuses {
			if indispensable(status.Kind, need) {
				m.kinds.SetOptional(status.Kind, false)
			}
		}
	}
	for _, f := range r.features {
		if !f.disabled {
			m.kinds.Follow(f.need)
		}
	}
	for _, kind := range r.optional {
		if !slices.ContainsFunc(r.features, func(f *feature) bool { return f.disabled && mentions(f.need, kind) }) {
			m.kinds.Follow(kind)
		}
	}
	return nil
}

// indispensable reports whether the need cannot be met without the kind.
func indispensable(kind apis.Kind, need apis.Need) bool {
	return need.State(func(other apis.Kind) apis.State {
		if other.String() == kind.String() {
			return apis.Absent
		}
		return apis.Present
	}) == apis.Absent
}

// mentions reports whether the need names the kind, in any version.
func mentions(need apis.Need, kind apis.Kind) bool {
	return slices.ContainsFunc(need.Kinds(), func(other apis.Kind) bool { return kindstate.GroupKind(other) == kindstate.GroupKind(kind) })
}

var kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9-]*$`)

// checkKinds rejects invalid kinds. It also rejects plurals, which discovery
// would accept: while one is Absent, no Go type could be matched to it.
func checkKinds(kinds []apis.Kind) error {
	for _, kind := range kinds {
		if _, err := apis.ParseKind(kind.String()); err != nil || !kindName.MatchString(kind.Kind) || strings.Contains(kind.Group, "/") {
			return fmt.Errorf(`%q is not a kind: write it like apis.Kind{Group: "cert-manager.io", Kind: "Certificate", Versions: []string{"v1"}}`, kind)
		}
	}
	return nil
}
