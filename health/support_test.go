package health_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/upyet/upyet/health"
)

// start is when the fixtures' pods started.
var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// object makes "APIVERSION KIND" at generation 2, with YAML for its other top-level fields.
func object(kind, fields string) *unstructured.Unstructured {
	data, err := yaml.YAMLToJSON([]byte("{" + fields + "}"))
	obj := &unstructured.Unstructured{}
	if err == nil {
		err = obj.UnmarshalJSON([]byte(strings.Replace(strings.Replace(string(data), "{", `{"kind":"x",`, 1), ",}", "}", 1)))
	}
	if err != nil {
		panic(fmt.Sprintf("%s: %v", fields, err))
	}
	apiVersion, name, _ := strings.Cut(kind, " ")
	obj.SetAPIVersion(apiVersion)
	obj.SetKind(name)
	obj.SetGeneration(2)
	if obj.GetName() == "" {
		obj.SetName("app")
	}
	if obj.GetUID() == "" {
		obj.SetUID("app")
	}
	return obj
}

// pod is unready since start, with one container in the given status.
func pod(name, container string) *unstructured.Unstructured {
	return object("v1 Pod", fmt.Sprintf(`metadata: {name: %s, uid: %s, ownerReferences: [{uid: app, controller: true}]},
		status: {phase: Running, startTime: "2026-01-01T00:00:00Z", containerStatuses: [{name: main, image: shop, %s}],
		conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-01-01T00:00:00Z"}]}`, name, name, container))
}

func with[T any](obj *unstructured.Unstructured, value T, path ...string) *unstructured.Unstructured {
	if err := unstructured.SetNestedField(obj.Object, value, path...); err != nil {
		panic(err)
	}
	return obj
}

func crashed(restarts int) string {
	return fmt.Sprintf("restartCount: %d, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, reason: Error}}", restarts)
}

func waiting(reason string) string { return "state: {waiting: {reason: " + reason + "}}" }

// cluster is a Related that goes by kind, name and owner.
type cluster []*unstructured.Unstructured

func (c cluster) Find(q health.Query) (found []*unstructured.Unstructured, err error) {
	for _, obj := range c {
		owner, _, _ := unstructured.NestedString(obj.Object, "involvedObject", "uid")
		if controller := metav1.GetControllerOf(obj); controller != nil {
			owner = string(controller.UID)
		}
		if obj.GroupVersionKind() == q.Kind && (q.Name == "" || q.Name == obj.GetName()) && (q.Owner == "" || string(q.Owner) == owner) {
			found = append(found, obj)
		}
	}
	return found, nil
}

type unreadable struct{ err error }

func (u unreadable) Find(health.Query) ([]*unstructured.Unstructured, error) { return nil, u.err }

type want struct {
	state  health.State
	reason health.Reason
	// contains is part of the message, of a cause or of a warning.
	contains string
}

func (w want) check(t *testing.T, got health.Verdict) {
	t.Helper()
	if got.State != w.state || got.Reason != w.reason || !strings.Contains(fmt.Sprint(got.Message, got.Causes, got.Warnings), w.contains) {
		t.Errorf("got %+v\nwant %+v", got, w)
	}
}
