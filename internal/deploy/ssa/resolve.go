package ssa

import (
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/upyet/upyet/internal/object/managed"
)

// unknownManager is who the server says owns an object that had no managed fields, even its defaults. A take-over includes them.
const unknownManager = "before-first-apply"

// resolve removes from the body the conflicting fields that are left to their managers, and reports
// whether the rest need force. Its error has the conflicts that may be neither left nor forced.
func (w *writer) resolve(conflicts []Conflict) (force bool, err error) {
	var unresolved []Conflict
	paths := w.pathsOf(conflicts)
	for _, c := range conflicts {
		path := paths[c.Field]
		switch {
		case w.Leave != nil && w.Leave(c), c.Scale && w.LeaveScaled != nil && w.LeaveScaled(c):
			managed.Remove(w.body.Object, path)
		case w.isPlaceholder(c, path):
			managed.Remove(w.body.Object, path)
		case w.Force, c.Manager == w.Manager, c.Manager == unknownManager && w.TakeOver != nil, w.MayForce != nil && w.MayForce(c):
			force = true
		default:
			unresolved = append(unresolved, c)
		}
	}
	if len(unresolved) > 0 {
		return false, conflictError(unresolved)
	}
	return force, nil
}

// pathsOf finds each Conflict's Field. The text is ambiguous where a key has a dot, so Live's managed fields decide.
func (w *writer) pathsOf(conflicts []Conflict) map[string]fieldpath.Path {
	paths := map[string]fieldpath.Path{}
	for _, c := range conflicts {
		paths[c.Field] = nil
		for name := range strings.SplitSeq(strings.TrimPrefix(c.Field, "."), ".") {
			paths[c.Field] = append(paths[c.Field], managed.Field(name))
		}
	}
	if w.Live == nil {
		return paths
	}
	for _, e := range managed.Entries(w.Live) {
		for path := range e.Fields.All() {
			if text := path.String(); paths[text] != nil {
				paths[text] = path.Copy()
			}
		}
	}
	return paths
}

// isPlaceholder reports whether the manifest leaves the field empty, and a controller has filled it in.
func (w *writer) isPlaceholder(c Conflict, path fieldpath.Path) bool {
	value, found := managed.Lookup(w.body.Object, path)
	if last := path[len(path)-1]; managed.Named(last, "caBundle") {
		return value == "" || value == "Cg==" // Kubebuilder's placeholder is a newline.
	}
	return found && managed.IsController(c.Manager) && (value == "" || isContainer(value) && managed.Empty(value))
}

// leaveScaledToZero asks LeaveScaled about a count of 0 that nobody owns. The scale
// subresource omits a 0, so the server takes that for a removal, and reports no conflict.
func (w *writer) leaveScaledToZero(owners []managed.Entry) {
	path := managed.Replicas()
	live, _ := managed.Lookup(w.Live.Object, path)
	desired, _ := managed.Lookup(w.body.Object, path)
	if w.LeaveScaled == nil || live != int64(0) || managed.Empty(desired) || len(owners) == 0 || len(managed.Owners(owners, path)) > 0 {
		return
	}
	if c := (Conflict{Field: path.String(), Scale: true}); w.Leave != nil && w.Leave(c) || w.LeaveScaled(c) {
		managed.Remove(w.body.Object, path)
	}
}
