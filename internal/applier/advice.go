package applier

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upyet/upyet/internal/deploy/diff"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/object/managed"
	"github.com/upyet/upyet/internal/phrase"
)

// conflictAdvice says what to do about conflicts, which depends on who has the fields.
func conflictAdvice(conflicts []ssa.Conflict) string {
	var advice []string
	for _, c := range conflicts {
		text := "leave that out of the file, or take it over with --force-conflicts; if that manager is your own, pass its name as --field-manager"
		switch {
		case managed.IsManual(c.Manager):
			text = "somebody changed that by hand: put the file's value back with --force-conflicts, or copy the change into the file"
		case managed.IsTool(c.Manager):
			text = "another deploy tool sets that: stop it from deploying the object, and take that over with --force-conflicts"
		case managed.IsController(c.Manager):
			text = "a controller sets that: leave it out of the file, or name it in --ignore-field, as the controller would undo --force-conflicts"
		}
		if !slices.Contains(advice, text) {
			advice = append(advice, text)
		}
	}
	slices.Sort(advice)
	return strings.Join(advice, "; ")
}

// mutableFields are the exceptions in a spec that the server calls immutable as a whole, by kind.
func mutableFields(kind string) []string {
	return map[string][]string{
		"StatefulSet":           {"replicas", "ordinals", "template", "updateStrategy", "revisionHistoryLimit", "persistentVolumeClaimRetentionPolicy", "minReadySeconds"},
		"PersistentVolumeClaim": {"resources", "volumeAttributesClassName"},
		"Pod":                   {"activeDeadlineSeconds", "tolerations", "terminationGracePeriodSeconds"},
	}[kind]
}

// describeImmutable names the fields that the manifest changes within those that the server has refused, which may be a whole spec.
func (w *writer) describeImmutable(refused []string) string {
	var differing, exceptions []string
	if w.before != nil {
		for _, path := range diff.Outdated(w.body, w.before) {
			name := managed.Format(path)
			within := func(field string) bool {
				return strings.HasPrefix(name, field+".") || strings.HasPrefix(name, field+"[")
			}
			mutable := func(field string) bool { return managed.Under(path, "spec", field) }
			switch {
			case slices.Contains(refused, name), !slices.ContainsFunc(refused, within):
			case slices.ContainsFunc(mutableFields(w.n.Ref.Kind.Kind), mutable):
				exceptions = append(exceptions, name)
			default:
				differing = append(differing, name)
			}
		}
	}
	if len(differing) == 0 {
		differing = exceptions
	}
	switch {
	case len(differing) == 0:
		return strings.Join(refused, ", ") + " cannot be changed"
	case slices.Contains(refused, "spec"):
		return phrase.List(differing) + " cannot be changed"
	}
	return fmt.Sprintf("the file has another %s, and %s cannot be changed", phrase.List(differing), strings.Join(refused, ", "))
}

// recreateAdvice never names the flag without saying what it would destroy.
func (w *writer) recreateAdvice() string {
	advice := "to delete the object and create it again, add " + recreateFlag(w.n)
	switch lost := w.lostByRecreating(); {
	case lost != "":
		return advice + ", but then " + lost
	case w.keepsPods():
		return advice + ", which keeps its pods"
	}
	return advice
}

func recreateFlag(n *node) string {
	return fmt.Sprintf("--recreate %s/%s", strings.ToLower(n.Ref.Kind.Kind), n.Ref.Name)
}
