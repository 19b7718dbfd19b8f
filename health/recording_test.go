package health_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	. "github.com/upyet/upyet/health"
)

const recordings = "testdata/recordings"

type recordedEvent struct {
	Time   time.Time
	Type   watch.EventType
	Object *unstructured.Unstructured
	// Start marks the beginning of the run.
	Start bool
	// Step names the change that follows, where a recording has several.
	Step string
}

var nodeTimestamp = regexp.MustCompile(`"(startTime|startedAt|finishedAt|lastTransitionTime|lastTimestamp)":"(20[^"]*)"`)

// readRecording makes the node's clock wrong by skew.
func readRecording(t *testing.T, name string, skew time.Duration) (events []recordedEvent) {
	data, err := os.ReadFile(filepath.Join(recordings, name+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	data = nodeTimestamp.ReplaceAllFunc(data, func(field []byte) []byte {
		stamp := nodeTimestamp.FindSubmatch(field)[2]
		at, _ := time.Parse(time.RFC3339, string(stamp))
		return bytes.Replace(field, stamp, []byte(at.Add(skew).Format(time.RFC3339)), 1)
	})
	for line := range bytes.Lines(data) {
		var e recordedEvent
		if err := json.Unmarshal(line, &e); err != nil {
			t.Fatal(err)
		}
		events = append(events, e)
	}
	return events
}

// A recordedCluster is a recording up to some moment.
type recordedCluster struct {
	workload *unstructured.Unstructured
	related  map[types.UID]*unstructured.Unstructured
}

func (c *recordedCluster) apply(e recordedEvent) {
	switch obj := e.Object; {
	case obj.GetKind() == "Deployment" || obj.GetKind() == "Job":
		c.workload = obj
	case e.Type == watch.Deleted:
		delete(c.related, obj.GetUID())
	default:
		c.related[obj.GetUID()] = obj
		// A ReplicaSet has the template that its Deployment had when its first pod came.
		if owner := metav1.GetControllerOf(obj); owner != nil && owner.Kind == "ReplicaSet" && c.related[owner.UID] == nil {
			set := with(object("apps/v1 ReplicaSet", ""), c.workload.Object["spec"], "spec")
			set.SetUID(owner.UID)
			set.SetOwnerReferences([]metav1.OwnerReference{{UID: c.workload.GetUID(), Controller: new(true)}})
			c.related[owner.UID] = set
		}
	}
}

// replay judges as a wait does, at each event and each Recheck, until the workload is
// Available or Failed, or the recording ends. It returns that verdict, and how long it took.
func replay(events []recordedEvent, env Env) (v Verdict, took time.Duration) {
	c := recordedCluster{related: map[types.UID]*unstructured.Unstructured{}}
	var began time.Time
	env.History = &History{}
	ends := func(now time.Time) bool {
		env.Now, env.Related = now, cluster(slices.Collect(maps.Values(c.related)))
		v, took = Judge(c.workload, env), now.Sub(began)
		return v.State == Available || v.State == Failed
	}
	for _, e := range events {
		for !v.Recheck.IsZero() && v.Recheck.Before(e.Time) {
			if ends(v.Recheck) {
				return v, took
			}
		}
		c.apply(e)
		if e.Start {
			began = e.Time
		}
		if !began.IsZero() && c.workload != nil && ends(e.Time) {
			return v, took
		}
	}
	if !v.Recheck.IsZero() {
		ends(v.Recheck) // The last state is taken to stand until then.
	}
	return v, took
}

func TestRecordingsFromARealNode(t *testing.T) {
	const exited = "container app exited with code 1"
	crashLoop := func(contains string) want { return want{Failed, CrashLoopBackOff, contains} }
	rollingOut := func(contains string) want { return want{NotYet, RollingOut, contains} }
	up := want{Available, RolledOut, ""}
	cases := map[string]struct {
		want want
		// seconds is when the run ends; zero if the recording ends first.
		seconds int
	}{
		"healthy":              {up, 53},
		"healthy.2":            {up, 10},
		"crash-twice":          {up, 116},
		"crash-twice-probe":    {up, 54},
		"database-after-25s":   {up, 59},
		"database-after-25s.2": {up, 48},
		"database-after-25s.3": {up, 43},

		"exit-at-once.2":     {crashLoop(exited), 61},
		"exit-after-3s":      {crashLoop(exited), 67},
		"bad-upgrade":        {crashLoop(exited), 69},
		"min-ready":          {crashLoop(exited), 75},
		"reapply-crash-loop": {crashLoop(exited), 43},
		"init-crash":         {crashLoop("init container migrate exited with code 1"), 105},
		"oom-probe":          {crashLoop("(OOMKilled)"), 100},
		"liveness":           {crashLoop("killed 3 times for failing its liveness probe"), 117},
		"liveness-probe":     {crashLoop("killed 3 times for failing its liveness probe"), 60},
		"startup-probe":      {crashLoop("killed 3 times for failing its startup probe"), 68},
		"post-start":         {crashLoop(`its postStart hook fails: exited with 1, message: "hook broke\n"`), 49},
		"bad-command":        {crashLoop("/bin/nope: no such file or directory"), 115},

		"missing-image":   {want{Failed, ImagePullBackOff, "not found"}, 52},
		"missing-secret":  {want{Failed, "CreateContainerConfigError", `secret "db" not found`}, 92},
		"non-root":        {want{Failed, "CreateContainerConfigError", "runAsNonRoot"}, 33},
		"failed-job":      {want{Failed, "BackoffLimitExceeded", exited}, 39},
		"job-bad-command": {want{Failed, "BackoffLimitExceeded", "/bin/nope"}, 21},
		"job-on-failure":  {want{Failed, "BackoffLimitExceeded", ""}, 42},

		"readiness":              {rollingOut("running, but not ready"), 0},
		"unschedulable":          {rollingOut("Insufficient cpu"), 0},
		"missing-configmap":      {rollingOut("Starting container app has not started"), 0},
		"init-missing-configmap": {rollingOut("Starting init container migrate has not started"), 0},
		// These end before the first crash after the grace period.
		"exit-at-once.3":       {rollingOut(exited), 0},
		"exit-at-once.4":       {rollingOut(exited), 0},
		"exit-after-15s-probe": {rollingOut(exited), 0},

		// The first crash is reported after the settle time: 20 s after Ready, and on a loaded node 10.2 to 11.8 s after.
		"exit-after-15s":       {up, 50},
		"exit-at-once":         {up, 34},
		"oom":                  {up, 80},
		"bad-upgrade-no-probe": {up, 27},
	}
	if files, _ := filepath.Glob(recordings + "/*.jsonl"); len(files) != len(cases) {
		t.Errorf("there are %d recordings, and %d cases", len(files), len(cases))
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			for _, skew := range []time.Duration{0, time.Hour, -time.Hour} {
				v, took := replay(readRecording(t, name, skew), Env{Settle: Settle{Duration: DefaultSettle}})
				c.want.check(t, v)
				if v.State != NotYet && int(took.Seconds()) != c.seconds {
					t.Errorf("with the node's clock off by %s, it ends after %s, want %ds", skew, took, c.seconds)
				}
			}
		})
	}
}

func TestALongerSettleTimeSeesALaterFirstCrash(t *testing.T) {
	for _, name := range []string{"exit-at-once", "oom", "bad-upgrade-no-probe"} {
		v, _ := replay(readRecording(t, name, 0), Env{Settle: Settle{Duration: 15 * time.Second}})
		want{Failed, CrashLoopBackOff, "exited with code"}.check(t, v)
	}
}
