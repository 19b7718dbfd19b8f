package wait_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// dumpOf returns n custom objects, each with a ReplicaSet and a pod that cannot start.
func dumpOf(t testing.TB, n int, uids bool) (dump []*unstructured.Unstructured) {
	for i := range n {
		identity := func(kind string) string {
			if uids {
				return fmt.Sprintf("name: n%d, uid: %s%d", i, kind, i)
			}
			return fmt.Sprintf("name: n%d", i)
		}
		under := func(kind, owner string) string {
			return fmt.Sprintf("kind: %s, metadata: {%s, labels: {app: n%d}, ownerReferences: [{kind: %s, %s, controller: true}]}", kind, identity(kind), i, owner, identity(owner))
		}
		dump = append(dump,
			tc.Parse(t, "{apiVersion: example.com/v1, kind: Shop, metadata: {"+identity("Shop")+"}}"),
			tc.Parse(t, fmt.Sprintf("{apiVersion: apps/v1, %s, spec: {selector: {matchLabels: {app: n%d}}}}", under("ReplicaSet", "Shop"), i)),
			tc.Parse(t, "{apiVersion: v1, "+under("Pod", "ReplicaSet")+", status: {containerStatuses: [{state: {waiting: {reason: InvalidImageName}}}]}}"))
	}
	return dump
}

func TestSavedObjectsBlameOnlyTheirOwnPods(t *testing.T) {
	for _, uids := range []bool{true, false} {
		for _, item := range wait.Saved(dumpOf(t, 3, uids), wait.Options{}).Items {
			if item.Kind == "Pod" {
				continue
			}
			if len(item.Causes) == 0 {
				t.Fatalf("with UIDs %t, %s has no cause", uids, item)
			}
			if pod := item.Causes[len(item.Causes)-1]; pod.Kind != "Pod" || pod.Name != item.Name || pod.Reason != health.InvalidImageName || pod.More != 0 {
				t.Errorf("with UIDs %t, %s blames %+v", uids, item, item.Causes)
			}
		}
	}
}

func TestSavedObjectsThatOwnEachOtherGetAVerdict(t *testing.T) {
	owned := func(name, owner string) *unstructured.Unstructured {
		return tc.Parse(t, fmt.Sprintf("{apiVersion: example.com/v1, kind: Shop, metadata: {name: %s, uid: %[1]s, ownerReferences: [{uid: %s}]}, status: {phase: Pending}}", name, owner))
	}
	if got := wait.Saved([]*unstructured.Unstructured{owned("a", "b"), owned("b", "a")}, wait.Options{}).Items[0]; len(got.Causes) != 1 || got.Causes[0].Name != "b" {
		t.Errorf("got %+v", got)
	}
}

// BenchmarkSaved shows that the cost of an object does not grow with the dump.
func BenchmarkSaved(b *testing.B) {
	for _, uids := range []bool{true, false} {
		for _, n := range []int{300, 3000} {
			b.Run(fmt.Sprintf("uids=%t/objects=%d", uids, 3*n), func(b *testing.B) {
				dump := dumpOf(b, n, uids)
				for b.Loop() {
					wait.Saved(dump, wait.Options{})
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(dump)), "ns/object")
			})
		}
	}
}

func TestPodThatRunsUnreadyDoesNotShowAnOldCrash(t *testing.T) {
	pod := tc.Parse(t, `{apiVersion: v1, kind: Pod, metadata: {name: a}, status: {containerStatuses: [
		{name: app, restartCount: 1, state: {running: {}}, lastState: {terminated: {exitCode: 1, message: long ago}}}]}}`)
	if got := wait.Saved([]*unstructured.Unstructured{pod}, wait.Options{}).Items[0].Causes; len(got) != 1 || got[0].Log != nil {
		t.Errorf("got %+v", got)
	}
}
