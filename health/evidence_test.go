package health_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	. "github.com/upyet/upyet/health"
)

func TestTheCRDSaysWhereToLook(t *testing.T) {
	column := func(name, path string) string { return fmt.Sprintf("{name: %s, jsonPath: %q}", name, path) }
	typed := func(name, conditionType, field string) string {
		return column(name, `.status.conditions[?(@.type=="`+conditionType+`")].`+field)
	}
	for _, c := range []struct {
		columns, declared, status string
		state                     State
		by                        Decider
	}{
		{column("State", ".status.mood"), "", "mood: Active", Available, CRD},
		{column("State", ".status.mood"), "", "url: a", NotYet, CRD},
		{column("State", ".status.mood"), "", "", NotYet, CRD},
		{column("State", ".status.mood"), "", "mood: Purple", Untrackable, Convention},
		{column("State", ".spec.mood"), "", "url: a", Untrackable, Convention},
		{column("Backup Status", ".status.mood"), "", "url: a", Untrackable, Convention},
		{column("Ready", ".status.lit"), "", "lit: false", NotYet, CRD},
		{column("Ready", ".status.lit") + "," + column("Status", ".status.why"), "", "lit: true", Available, CRD},
		{column("Ready", ".status.lit"), "", "lit: 0", NotYet, CRD},
		{column("Phase", ".status.conditions[-1:].type"), "", "url: a, conditions: []", NotYet, CRD},
		{typed("Ready", "Frobbed", "status"), "", conditions("Frobbed=True"), Available, CRD},
		{typed("Status", "Frobbed", "reason"), "", conditions("Frobbed=False/Denied"), Failed, CRD},
		{typed("Ready", "Ready", "status"), "", conditions("Synced=True"), NotYet, CRD},
		{typed("Ready", "Ready", "status"), "", conditions("Ready=True"), Available, Convention},
		{typed("Ready", "Ready", "status"), "", conditions("Ready=True@1"), NotYet, Convention},
		{typed("Ready", "Frobbed", "status"), "", conditions("Frobbed=True@1"), NotYet, Convention},
		{typed("Status", "Degraded", "reason"), "", "phase: Running", Available, Convention},
		{column("Phase", ".status.conditions[-1:].type"), "", conditions("Ready=True", "Failed=False"), Available, Convention},
		{column("Ready", ".status.lit") + "," + column("Desired", ".status.all"), "", "lit: 1, all: 3", NotYet, CRD},
		{column("Ready", ".status.lit") + "," + column("Desired", ".status.all"), "", "lit: 3, all: 3", Available, CRD},
		{"", "conditions: {}", "url: a", NotYet, CRD},
		{"", "observedGeneration: {}", "url: a", NotYet, CRD},
		{"", "conditions: {}", "phase: Running", Available, Convention},
	} {
		env := later
		env.NoStatusSubresource = true
		env.CRD = object("apiextensions.k8s.io/v1 CustomResourceDefinition", fmt.Sprintf(
			"spec: {versions: [{name: v0}, {name: v1, additionalPrinterColumns: [%s], schema: {openAPIV3Schema: {properties: {status: {properties: {%s}}}}}}]}", c.columns, c.declared))
		if got := Judge(cache(c.status), env); got.State != c.state || got.DecidedBy != c.by {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestARuleOutranksAnEmptyColumn(t *testing.T) {
	env := Env{Table: &metav1.Table{ColumnDefinitions: []metav1.TableColumnDefinition{{Name: "Ready"}}, Rows: []metav1.TableRow{{Cells: []any{nil}}}}}
	want{NotYet, NoStatus, "column Ready"}.check(t, Judge(cache("url: a"), env))
	want{Available, Exists, ""}.check(t, Judge(object("source.toolkit.fluxcd.io/v1 HelmRepository", "spec: {type: oci}"), env))
}

func TestWhatACustomObjectControlsCounts(t *testing.T) {
	owned := func(kind, fields string) *unstructured.Unstructured {
		obj := object(kind, fields)
		obj.SetName("db")
		obj.SetUID("db")
		obj.SetOwnerReferences([]metav1.OwnerReference{{UID: "app", Controller: new(true)}})
		return obj
	}
	up := owned("apps/v1 Deployment", "status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1}")
	down := owned("apps/v1 StatefulSet", "status: {observedGeneration: 2}")
	overdue := owned("apps/v1 Deployment", "status: {observedGeneration: 2, conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}")
	task := owned("v1 Pod", "spec: {restartPolicy: Never}, status: {phase: Pending}")
	for _, c := range []struct {
		status  string
		related Related
		state   State
		by      Decider
	}{
		{"phase: Running", cluster{up}, Available, Convention},
		{"phase: Running", cluster{up, down}, NotYet, OwnedObjects},
		{"phase: Running", cluster{owned("v1 Pod", "status: {phase: Pending}")}, NotYet, OwnedObjects},
		{"phase: Running", cluster{task}, Available, Convention},
		{"phase: Pending", cluster{up}, NotYet, Convention},
		{"phase: Pending", cluster{overdue}, Failed, OwnedObjects},
		{"url: a", cluster{up}, Available, OwnedObjects},
		{"", cluster{up}, Available, OwnedObjects},
		{"", cluster{owned("apps/v1 Deployment", "spec: {replicas: 0}, status: {observedGeneration: 2}")}, NotYet, Convention},
		{"url: a", cluster{}, Untrackable, Convention},
		{"url: a", unreadable{errors.New("forbidden")}, Untrackable, Convention},
		{"phase: Running", unreadable{ErrPending}, NotYet, Convention},
	} {
		if got := Judge(cache(c.status), Env{Now: later.Now, Related: c.related}); got.State != c.state || got.DecidedBy != c.by {
			t.Errorf("%s with %v: got %+v", c.status, c.related, got)
		}
	}

	want{NotYet, NoStatus, "can be read: forbidden"}.check(t, Judge(cache(""), Env{Related: unreadable{errors.New("forbidden")}}))

	for name, c := range map[string]struct {
		status        string
		before, after cluster
		settles       bool
	}{
		"a broken workload goes away": {"phase: Running", cluster{down}, nil, true},
		"a working one goes away":     {"phase: Running", cluster{up}, nil, false},
		"a workload comes up":         {"phase: Running", cluster{down}, cluster{up}, false},
		"the only evidence comes up":  {"", nil, cluster{up}, true},
		"the only evidence was up":    {"", cluster{up}, cluster{up}, false},
	} {
		env := Env{Now: start, History: new(History), Settle: Settle{Duration: time.Second}, Related: c.before}
		Judge(cache(c.status), env)
		env.Related = c.after
		if v := Judge(cache(c.status), env); (v.Reason == Settling) != c.settles {
			t.Errorf("%s: got %+v", name, v)
		}
		env.Now = start.Add(time.Second)
		want{Available, Ready, ""}.check(t, Judge(cache(c.status), env))
	}

	// Its operator may be about to repair a workload that had failed before.
	env := Env{Now: start, History: new(History), Related: cluster{overdue}}
	want{NotYet, ProgressDeadlineExceeded, "Deployment/db"}.check(t, Judge(cache("phase: Running"), env))
	env.Now = start.Add(time.Minute)
	want{Failed, ProgressDeadlineExceeded, "Deployment/db"}.check(t, Judge(cache("phase: Running"), env))
}

func TestRuleWithRelatedObjects(t *testing.T) {
	rules := rulesOf(t, Rule{
		APIVersion: "*.com", Related: "{'it': {'apiVersion': 'v1', 'kind': status.kind, 'name': 'app'}}",
		Final: "related.?it.?data.?state.orValue('') == 'lost'", Current: "!has(related.it) || related.it.data.state == 'open'",
	})
	holding := func(kind, state string) Related { return cluster{object("v1 "+kind, "data: {state: "+state+"}")} }
	for _, c := range []struct {
		kind    string
		related Related
		want
	}{
		{"ConfigMap", holding("ConfigMap", "open"), want{Available, Ready, ""}},
		{"ConfigMap", holding("ConfigMap", "lost"), want{Failed, ReportedFailure, "final"}},
		{"ConfigMap", cluster{}, want{NotYet, MissingField, "there is no ConfigMap named app"}},
		{"ConfigMap", nil, want{Available, Ready, ""}},
		{"ConfigMap", unreadable{errors.New("forbidden")}, want{Unknown, RelatedNotRead, "ConfigMap/app"}},
		{"Secret", holding("Secret", "open"), want{NotYet, MissingField, ""}},
		{"''", cluster{}, want{Unknown, RuleError, "a reference needs"}},
	} {
		c.check(t, Judge(cache("kind: "+c.kind), Env{Now: start, History: new(History), Rules: rules, Related: c.related}))
	}
	for related, w := range map[string]want{
		"{'it': {'apiVersion': 'v1', 'kind': 'Pod', 'name': 'a', 'namspace': 'b'}}": {Unknown, RuleError, `no key "namspace"`},
		"": {NotYet, MissingField, `no related object "it"`},
	} {
		w.check(t, Judge(cache(""), Env{Rules: rulesOf(t, Rule{APIVersion: "example.com/v1", Related: related, Current: "related.it.spec.on"}), Related: cluster{}}))
	}
}
