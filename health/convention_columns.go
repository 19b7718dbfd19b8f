package health

import (
	"fmt"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/jsonpath"
)

// A column is a printer column. Its path is empty if only the server knows it.
type column struct {
	name, path string
	value      any
}

var (
	// conditionPath matches a path that picks a condition by its type.
	conditionPath = regexp.MustCompile(`^(.*\[\?\(@\.type\s*==\s*['"](.+)['"]\)\])\.\w+$`)
	// describedPath is how the server describes a column that has no description of its own.
	describedPath = regexp.MustCompile(`\(in JSONPath format\): (.+)$`)
)

// crdVersion returns what a CRD, which may be nil, defines for the object's version.
func crdVersion(crd, obj *unstructured.Unstructured) map[string]any {
	if crd == nil {
		return nil
	}
	for _, version := range members(field(crd.Object, "spec", "versions")) {
		if version["name"] == obj.GroupVersionKind().Version {
			return version
		}
	}
	return nil
}

// columns returns those of the CRD, or else of the Table.
func (s customObject) columns(env Env) (all []column) {
	for _, defined := range members(crdVersion(env.CRD, s.Unstructured)["additionalPrinterColumns"]) {
		c := column{}
		c.name, _ = defined["name"].(string)
		c.path, _ = defined["jsonPath"].(string)
		all = append(all, c)
	}
	if env.CRD == nil && env.Table != nil && len(env.Table.Rows) == 1 {
		return tableColumns(env.Table)
	}
	return all
}

func (s customObject) showsState(c column) bool {
	name := splitWords(c.name)
	return s.aboutWholeObject(name) && (isStateField(name) || classOf(name.last()) == wordReady || name.last() == "succeeded")
}

// wantedInColumns returns the count in a column such as Desired, or 0.
func (s customObject) wantedInColumns(all []column) int64 {
	for _, name := range []string{"desired", "replicas", "size"} {
		for _, c := range all {
			if !strings.EqualFold(c.name, name) {
				continue
			}
			if c.path != "" {
				c.value, _ = valueAt(c.path, s.Unstructured)
			}
			if want, ok := integer(c.value); ok {
				return want
			}
		}
	}
	return 0
}

// valueAt reports false if the path is not valid.
func valueAt(path string, obj *unstructured.Unstructured) (any, bool) {
	parsed := jsonpath.New(path).AllowMissingKeys(true)
	if parsed.Parse("{"+path+"}") != nil {
		return nil, false
	}
	if results, _ := parsed.FindResults(obj.Object); len(results) > 0 && len(results[0]) > 0 { // An index past a list's end is no value either.
		return results[0][0].Interface(), true
	}
	return nil, true
}

func tableColumns(table *metav1.Table) (all []column) {
	cells := table.Rows[0].Cells
	for i, defined := range table.ColumnDefinitions[:min(len(cells), len(table.ColumnDefinitions))] {
		c := column{name: defined.Name, value: cells[i]}
		if match := describedPath.FindStringSubmatch(defined.Description); match != nil {
			c.path = match[1]
		}
		all = append(all, c)
	}
	return all
}

// columnSignals returns what the columns say, and whether one that is named Ready or the like says yes.
func (s customObject) columnSignals(env Env) (signals []signal, declaredReady bool) {
	var empty []signal
	all := s.columns(env)
	for _, c := range all {
		if !s.showsState(c) || !c.resolve(s.Unstructured) {
			continue
		}
		found := s.columnSignal(c, all)
		found.overall, found.decidedBy = true, CRD
		if isEmpty(c.value) && !hasNoReplicas(s.Unstructured) {
			found.severity, found.reason, found.message = severityProgressing, NoStatus, fmt.Sprintf("its column %s has no value yet", c.name)
			empty = append(empty, found)
			continue
		}
		signals = append(signals, found)
		declaredReady = declaredReady || found.severity == severityHealthy && found.reason == Ready && splitWords(c.name).last() == "ready"
	}
	// Beside Ready, a column such as Status may be only for what is wrong.
	if declaredReady {
		return signals, true
	}
	return append(signals, empty...), false
}

// resolve sets the column's value from its path. It reports false if that leads to no state.
func (c *column) resolve(obj *unstructured.Unstructured) bool {
	if c.path == "" {
		return true
	}
	// Whichever field of a condition is shown, its status is the state. The absence of one such as Degraded is normal.
	if match := conditionPath.FindStringSubmatch(c.path); match != nil {
		c.path = match[1] + ".status"
		if name := splitWords(match[2]); name.affirms(wordInProgress, wordMissing, wordDegraded, wordFailed, wordPaused) || name.negates(wordReady) {
			return false
		}
	}
	if !strings.HasPrefix(c.path, ".status") || splitWords(c.path).last() == "message" {
		return false
	}
	// The type of whichever condition is last is the state only if that holds.
	if item, isType := strings.CutSuffix(c.path, "].type"); isType {
		if status, _ := valueAt(item+"].status", obj); status != nil && !strings.EqualFold(fmt.Sprint(status), "true") {
			return false
		}
	}
	value, valid := valueAt(c.path, obj)
	c.value = value
	return valid
}

func (s customObject) columnSignal(c column, all []column) signal {
	name, what := splitWords(c.name), "its column "+c.name
	_, isBool := parseBool(c.value)
	count, isCount := integer(c.value)
	switch match := conditionPath.FindStringSubmatch(c.path); {
	case isCount && !isStateField(name):
		if want := s.wantedInColumns(all); want > 0 {
			return progressSignal(what, count, want, !s.runsOnce)
		}
		return signal{severity: severityIf(count == 0 && !hasNoReplicas(s.Unstructured), severityProgressing), reason: NotReady, message: what + " is 0"}
	case match != nil:
		return s.conditionColumnSignal(match[2], c.value)
	case isBool && strings.Contains(c.path, "["):
		return signal{} // It is the status of whichever condition is first or last.
	case isBool:
		name = phrase{"ready"}
	}
	return s.fieldSignal(what, name, c.value, s.status)
}

// conditionColumnSignal reads a condition that must be True. The column itself would show the first of a log, and not say if it is stale.
func (s customObject) conditionColumnSignal(conditionType string, shown any) signal {
	c := condition{conditionType: conditionType, status: fmt.Sprint(shown)}
	for _, listed := range latestConditions(conditionsIn(s.Unstructured, s.status["conditions"])) {
		if listed.conditionType == conditionType {
			c = listed
		}
	}
	out := signal{severity: severityHealthy, reason: Ready, message: conditionType + " is True", since: c.since, stale: c.stale, current: c.current}
	if !c.isTrue() {
		out.severity, out.reason, out.message = unmetSeverity(c, splitWords(c.reason)), Reason(c.reason).Or(NotReady), c.String()
	}
	return out
}

// unwrittenField returns a field that the CRD's schema declares, that controllers write on their first look, and that the status lacks.
func (s customObject) unwrittenField(env Env) string {
	declared, _ := field(crdVersion(env.CRD, s.Unstructured), "schema", "openAPIV3Schema", "properties", "status", "properties").(map[string]any)
	for _, key := range []string{"observedGeneration", "conditions"} {
		if declared[key] != nil && s.status[key] == nil {
			return key
		}
	}
	return ""
}
