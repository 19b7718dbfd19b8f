package health_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	. "github.com/upyet/upyet/health"
)

// conditions writes each TYPE=STATUS[/REASON][@GENERATION][+SECONDS] as YAML.
func conditions(short ...string) string {
	var all []string
	for _, s := range short {
		s, seconds, timed := strings.Cut(s, "+")
		s, generation, versioned := strings.Cut(s, "@")
		s, reason, _ := strings.Cut(s, "/")
		kind, status, _ := strings.Cut(s, "=")
		c := fmt.Sprintf("type: %s, status: %q, reason: %q", kind, status, reason)
		if versioned {
			c += ", observedGeneration: " + generation
		}
		if timed {
			c += `, lastTransitionTime: "2026-01-01T00:00:` + seconds + `Z"`
		}
		all = append(all, "{"+c+"}")
	}
	return "conditions: [" + strings.Join(all, ", ") + "]"
}

func cache(status string) *unstructured.Unstructured {
	return object("example.com/v1 Cache", "status: {"+status+"}")
}

var later = Env{Now: start.Add(time.Hour)}

func TestConditionsByConvention(t *testing.T) {
	for listed, w := range map[string]want{
		"Ready=True":                                            {Available, Ready, "Ready is True"},
		"ready=true":                                            {Available, Ready, ""},
		"Ready=False/Warming":                                   {NotYet, "Warming", "Ready is False: Warming"},
		"Ready=False/PodsUnhealthy":                             {NotYet, "PodsUnhealthy", ""},
		"Ready=False/ReconcileError":                            {Failed, "ReconcileError", ""},
		"Ready=False/Failover":                                  {NotYet, "Failover", ""},
		"Ready=Unknown/CheckFailed":                             {NotYet, "CheckFailed", ""},
		"Ready=False Ready=True":                                {Available, Ready, ""},
		"Ready=True Ready=False":                                {NotYet, NotReady, ""},
		"NotReady=True":                                         {NotYet, NotReady, ""},
		"NotReady=False Ready=True":                             {Available, Ready, ""},
		"Unhealthy=True Ready=True":                             {Failed, ReportedFailure, ""},
		"Unavailable=True":                                      {NotYet, NotReady, ""},
		"Available=True Degraded=False Progressing=False":       {Available, Ready, ""},
		"Available=True Degraded=True/Disk":                     {Failed, "Disk", ""},
		"Available=Degraded":                                    {NotYet, NotReady, ""},
		"Degraded=False":                                        {Untrackable, NoSignal, "--rules"},
		"Available=True NoErrors=True":                          {Available, Ready, ""},
		"Available=True NoErrors=False":                         {NotYet, NotReady, ""},
		"Available=True Progressing=True":                       {NotYet, NotReady, "Progressing"},
		"Available=True Progressing=True/NewSetAvailable":       {Available, Ready, ""},
		"Available=True Progressing=True/WaitingUntilReady":     {NotYet, "WaitingUntilReady", ""},
		"Available=True Progressing=False/DeadlineExceeded":     {Failed, "DeadlineExceeded", ""},
		"Ready=True Reconciling=True":                           {NotYet, NotReady, ""},
		"Ready=True Synced=False/ApplyError":                    {Failed, "ApplyError", ""},
		"Ready=True Synced=False/ReconcilePaused":               {Suspended, Paused, ""},
		"Ready=True Active=False":                               {Available, Ready, ""},
		"Ready=True BackupReady=False/NotConfigured":            {Available, Ready, ""},
		"Ready=True StorageReady=False":                         {NotYet, NotReady, "StorageReady"},
		"Ready=True LastBackupSucceeded=False/Failed":           {Available, Ready, ""},
		"Available=True UpdateAvailable=False":                  {Available, Ready, ""},
		"UpdateAvailable=True":                                  {Untrackable, NoSignal, ""},
		"Paused=True Degraded=True Reconciling=True Ready=True": {Suspended, Paused, ""},
		"Paused=False/NotPaused Ready=True":                     {Available, Ready, ""},
		"Degraded=True Reconciling=True Ready=True":             {Failed, ReportedFailure, ""},
		"Complete=True/JobFailed":                               {Failed, "JobFailed", ""},
		"Accepted=True ResolvedRefs=False/NoBackend":            {NotYet, "NoBackend", ""},
		"Initialized=True Launched=True":                        {NotYet, NotReady, ""},
		"Synced=True TargetReady=False":                         {NotYet, NotReady, "TargetReady"},
		"Deployed=True InitialSyncFailed=True":                  {Failed, ReportedFailure, ""},
		"Ready=True FailureDomainsAvailable=True":               {Available, Ready, ""},
		"Ready=True ConflictResolved=True":                      {Available, Ready, ""},
		"FailedToBecomeReady=True":                              {Failed, ReportedFailure, ""},
		"Ready=True ErrorsFound=True":                           {Failed, ReportedFailure, ""},
		"Ready=True RegistrationHealthy=Unknown":                {Available, Ready, ""},
		"Ready=True ScalingActive=True":                         {Available, Ready, ""},
		"Available=True Upgradeable=False/Unsupported":          {Available, Ready, ""},
		"Ready=True ScalingLimited=True":                        {Available, Ready, ""},
		"Ready=True WaitingForNodes=True":                       {NotYet, NotReady, ""},
		"Frobbed=True":                                          {Untrackable, NoSignal, ""},
		"Frobbed=True/Succeeded":                                {Available, Ready, "Frobbed"},
		"Frobbed=False":                                         {NotYet, NotReady, ""},
		"Available=True Quorum=False/PeersMissing":              {NotYet, "PeersMissing", ""},
		"Available=True Check=True/InvalidSpec":                 {Failed, "InvalidSpec", ""},
		"Available=True Drifted=False":                          {Available, Ready, ""},
		"Running=True/Running":                                  {NotYet, "Running", ""},
		"Running=True/Successful":                               {Available, Ready, ""},
		"Available=True Progressing=True/AsExpected":            {Available, Ready, ""},
		"Progressing=True+01 Ready=True+02":                     {Available, Ready, ""},
		"Ready=True+01 Progressing=True+02":                     {NotYet, NotReady, ""},

		"Ready=True@1":                       {NotYet, StaleStatus, ""},
		"Ready=False/Failed@1":               {NotYet, StaleStatus, ""},
		"Ready=True Synced=True@1":           {NotYet, StaleStatus, ""},
		"Ready=True@2 Degraded=True@1":       {Available, Ready, ""},
		"Ready=True@2 StorageReady=True@1":   {Available, Ready, ""},
		"Ready=True@1 Stalled=True/NoDisk@2": {Failed, "NoDisk", ""},

		"Error=True+01 Ready=True+02 Error=True+03 Ready=True+04": {Available, Ready, ""},
		"Ready=True+01 Error=True+02 Ready=True+03 Error=True+04": {Failed, ReportedFailure, ""},
		"Ready=Unknown+01 Synced=True+02 Synced=True+03":          {NotYet, NotReady, ""},
		"Degraded=True+01 Warning=True+02 Warning=True+03":        {Failed, ReportedFailure, ""},
		"Initializing=True+01 Ready=True+02":                      {Available, Ready, ""},
		"Progressing=True+01 Available=True+02":                   {NotYet, NotReady, ""},
		"Degraded=True+01 Ready=True+02":                          {Failed, ReportedFailure, ""},
	} {
		t.Run(listed, func(t *testing.T) { w.check(t, Judge(cache(conditions(strings.Fields(listed)...)), later)) })
	}
}

func TestPhasesByConvention(t *testing.T) {
	for state, phases := range map[State][]string{
		Available: {"Running", "READY", "healthy", "Succeeded", "Active", "UpToDate", "CREATE_COMPLETE", "ScalingComplete", "Cluster in healthy state", "green", "3/3 ready", "Running (0 failed)"},
		NotYet: {"Pending", "NotReady", "not yet ready", "Unavailable", "Inactive", "OutOfSync", "Compiling", "PartiallyReady", "Waiting for it to be active", "WaitingForJobComplete", "Unknown", "NonCompliant",
			"0 of 3 nodes ready", "1/3 Running", "DELETE_COMPLETE", "Terminated", "ReadyToInstall", "Upgrade", "the secret must be valid", "could not find a ready host",
		},
		Failed: {"Failed", "Unhealthy", "Degraded", "CREATE_FAILED", "CompletedWithErrors", "PartiallyFailed", "TimedOut", "UpdateFailed",
			"UPDATE_ROLLBACK_COMPLETE", "Failed to create it: " + strings.Repeat("paused ", 50),
		},
		Suspended:   {"Paused", "Suspended", "Stopped"},
		Untrackable: {"Purple", "Created", "Already", "Terror", "Failover", "ValidationPassed"},
	} {
		for _, phase := range phases {
			for _, shape := range []string{"phase: %q", "state: %q", "status: %q", "health: {status: %q}", "cacheStatus: %q", "engine: {state: %q}"} {
				status := fmt.Sprintf(shape, phase)
				if got := Judge(cache(status), later); got.State != state || got.DecidedBy != Convention {
					t.Errorf("%s: got %+v, want %s", status, got, state)
				}
			}
		}
	}
}

func TestOtherFieldsByConvention(t *testing.T) {
	ready := conditions("Ready=True")
	for fields, w := range map[string]want{
		"": {NotYet, NoStatus, "--skip or give it a rule"},
		`status: {conditions: [], phase: "", a: {}}`: {NotYet, NoStatus, ""},
		"status: Running": {Available, Ready, ""},
		"status: 7":       {Untrackable, NoSignal, ""},

		"spec: {suspend: true}":                                 {Suspended, Paused, "spec.suspend"},
		"spec: {paused: true}, status: {observedGeneration: 1}": {Suspended, Paused, ""},
		"spec: {paused: false}, status: {ready: true}":          {Available, Ready, ""},
		`metadata: {annotations: {a.io/paused: "true"}}`:        {Suspended, Paused, "a.io/paused"},
		`metadata: {annotations: {a.io/paused: "false"}}`:       {NotYet, NoStatus, ""},
		`metadata: {annotations: {a.io/pause-scaling: "true"}}`: {NotYet, NoStatus, ""},

		`status: {observedGeneration: "1", ` + ready + "}":                                 {NotYet, StaleStatus, ""},
		`status: {observedGeneration: "2", ` + ready + "}":                                 {Available, Ready, ""},
		"status: {observedGeneration: 7d9c, " + ready + "}":                                {Available, Ready, ""},
		`status: {observedGeneration: "8575574967", ` + ready + "}":                        {Available, Ready, ""},
		"status: {observedGeneration: 1, " + conditions("Ready=False/BuildFailed@2") + "}": {NotYet, StaleStatus, "BuildFailed"},
		"status: {observedGeneration: 1, phase: Failed}":                                   {NotYet, StaleStatus, ""},

		"status: {phase: Failed, message: \"no\\ndisk\"}":                                                                   {Failed, "Failed", "phase is Failed: no disk"},
		"status: {phase: Upgrading, " + ready + "}":                                                                         {NotYet, "Upgrading", ""},
		"status: {phase: Running, lastPhase: Failed, desiredState: Paused}":                                                 {Available, Ready, ""},
		"status: {phase: Running, error: once}":                                                                             {Available, Ready, ""},
		"status: {errorMessage: no disk}":                                                                                   {Failed, ReportedFailure, "no disk"},
		"status: {phase: Running, backupStatus: Failed}":                                                                    {NotYet, "Failed", "backupStatus"},
		"status: {phase: Purple, backupStatus: Succeeded}":                                                                  {Untrackable, NoSignal, ""},
		"status: {engine: {health: ERROR}, " + ready + "}":                                                                  {NotYet, "ERROR", ""},
		`status: {phase: Failed, message: "GET https://bot:hunter2@git/x"}`:                                                 {Failed, "Failed", "https://bot:***@git/x"},
		`status: {conditions: [{type: Synced, status: "False", reason: Error, message: its network may not yet be ready}]}`: {NotYet, "Error", ""},
		"status: {ready: false}":                                                                                            {NotYet, NotReady, ""},
		`status: {ready: "1/3"}`:                                                                                            {NotYet, NotReady, "1/3"},
		"status: {conditions: [{type: Ready, status: true}]}":                                                               {Available, Ready, ""},
		`status: {conditions: {Ready: {status: "False"}}}`:                                                                  {NotYet, NotReady, ""},

		"status: {shards: [{state: Ready}, {state: Failed}], " + ready + "}":                                        {NotYet, "Failed", "shards[].state"},
		"status: {backups: [{state: Failed}], " + ready + "}":                                                       {Available, Ready, ""},
		"status: {statuses: {east: {state: Accepted}}}":                                                             {Available, Ready, ""},
		"status: {parents: [{" + conditions("Accepted=True") + "}]}":                                                {Available, Ready, ""},
		"status: {parents: [{" + conditions("Accepted=True") + "}, {" + conditions("Accepted=False/Denied") + "}]}": {Failed, "Denied", ""},

		"spec: {replicas: 2}, status: {readyReplicas: 2}":                                  {Available, RolledOut, "2 of 2"},
		"spec: {replicas: 2}, status: {readyReplicas: 1, " + ready + "}":                   {NotYet, RollingOut, "1 of 2"},
		"spec: {replicas: 2}, status: {replicas: 3, updatedReplicas: 2, readyReplicas: 3}": {NotYet, RollingOut, "old version"},
		"spec: {replicas: 2}, status: {updatedReplicas: 2}":                                {NotYet, RollingOut, "0 of 2"},
		"spec: {instances: 2}, status: {readyInstances: 1}":                                {NotYet, RollingOut, "instances"},
		"status: {phase: Running, unavailableReplicas: 3}":                                 {NotYet, RollingOut, "unavailable"},
		"spec: {brokers: 3}, status: {brokersOnline: 2}":                                   {NotYet, RollingOut, "2 of 3"},
		"status: {agent: {desired: 3, ready: 3}}":                                          {Available, RolledOut, "agent.ready is 3 of 3"},
		"status: {expectedMachines: 3, currentHealthy: 1}":                                 {NotYet, RollingOut, "1 of 3"},
		"status: {expectedNodes: 3}":                                                       {NotYet, RollingOut, "none"},
		"status: {phase: Running, members: {ready: [a], unready: [b]}}":                    {NotYet, NotReady, "unready"},
		"status: {phase: Running, currentVersion: a, targetVersion: b}":                    {NotYet, RollingOut, "targetVersion"},

		"status: {conditions: [], url: a}":                                                       {NotYet, NoStatus, "no condition"},
		"status: {lastReconciledGeneration: 1, phase: Running}":                                  {NotYet, StaleStatus, ""},
		"status: {templateGeneration: 1, phase: Running}":                                        {Available, Ready, ""},
		"status: {zones: {east: {db: {state: Failed}}}}":                                         {Failed, "Failed", "zones.east.db.state"},
		"status: {a: {b: {c: {d: {e: {f: {g: {h: {state: Failed}}}}}}}}}":                        {Untrackable, NoSignal, ""},
		"status: {hostHealth: {a.example.com: Unhealthy}}":                                       {Failed, "Unhealthy", "a.example.com"},
		"status: {state: attached, robustness: degraded}":                                        {NotYet, ReportedFailure, "robustness"},
		"status: {phase: Running, policy: failed}":                                               {Available, Ready, ""},
		"status: {phase: Pending, engineStatus: Failed}":                                         {Failed, "Failed", "engineStatus"},
		"status: {phase: Purple, errorMessage: no disk}":                                         {Failed, ReportedFailure, "no disk"},
		"status: {message: could not reach the ready host}":                                      {NotYet, NotReady, "could not"},
		"status: {ready: true, phase: reconciling}":                                              {Available, Ready, ""},
		"status: {phase: Running, trail: [{phase: Failed, time: a}, {phase: Running, time: b}]}": {Available, Ready, ""},
		"spec: {job: {state: suspended}}, status: {phase: Running}":                              {Suspended, Paused, "spec.job.state"},
		"spec: {backup: {suspend: true}}, status: {phase: Running}":                              {Available, Ready, ""},

		"status: {replicas: 0, readyReplicas: 0}":                                             {Untrackable, NoSignal, ""},
		"status: {phase: Running, conditions: [{type: Update, status: InProgress}]}":          {NotYet, NotReady, "Update is InProgress"},
		"status: {conditions: [{type: SyncFailed, status: 'False', message: access denied}]}": {NotYet, NotReady, "access denied"},
		"status: {ways: [{status: Success}, {status: Error, reason: Disabled}]}":              {Available, Ready, ""},
		"status: {phase: Ready, availableIPs: 10, totalIPs: 254}":                             {Available, Ready, ""},
		"status: {phase: Running, currentVersion: v1.2.0, targetVersion: 1.2.0}":              {Available, Ready, ""},
		"status: {phase: Running, backup: {enabled: false, ready: false}}":                    {Available, Ready, ""},
		"status: {phase: Kaputt}":                         {Untrackable, NoSignal, "phase is Kaputt"},
		"status: {phase: '', url: a}":                     {NotYet, NoStatus, "phase has no value"},
		"status: {status: true}":                          {Available, Ready, "status is true"},
		"status: {status: false}":                         {NotYet, NotReady, "status is false"},
		"status: {type: Purple, status: 'True'}":          {Untrackable, NoSignal, ""},
		"status: {state: OutOfService}":                   {NotYet, "OutOfService", ""},
		"status: {message: not enough space}":             {NotYet, NotReady, "space"},
		"status: {active: true}":                          {Available, Ready, "active is true"},
		"status: {active: true, problems: [no output]}":   {Failed, ReportedFailure, "no output"},
		"status: {rulesGenerated: false}":                 {NotYet, NotReady, "rulesGenerated is false"},
		"status: {rulesGenerated: false, phase: Running}": {Available, Ready, ""},
		"status: {backupEnabled: false}":                  {Untrackable, NoSignal, ""},
		"status: {noMatchingInstances: true}":             {NotYet, NotReady, ""},
		"status: {state: NoQuorum}":                       {NotYet, "NoQuorum", ""},
		"status: {state: NoChanges}":                      {Untrackable, NoSignal, ""},
	} {
		t.Run(fields, func(t *testing.T) { w.check(t, Judge(object("example.com/v1 Cache", fields), later)) })
	}
}

func TestRunningIsNotEnoughForAKindThatIsMeantToFinish(t *testing.T) {
	for _, c := range []struct {
		kind, status string
		want         State
	}{
		{"CacheBackup", "phase: Running", NotYet},
		{"CacheBackup", "phase: Completed", Available},
		{"CacheBackup", "phase: Enabled", Available},
		{"ScheduledBackup", "phase: Running", Available},
		{"TrainingJob", conditions("Created=True", "Running=True"), NotYet},
		{"TrainingJob", conditions("Created=True", "Running=False", "Succeeded=True"), Available},
		{"BackupSession", "phase: Running", NotYet},
		{"TrainingJob", "jobsStatus: [{name: a, active: 2}]", NotYet},
		{"Cache", "phase: Running, completionTime: null", NotYet},
	} {
		if got := Judge(object("example.com/v1 "+c.kind, "status: {"+c.status+"}"), later); got.State != c.want {
			t.Errorf("%s with %s: got %+v, want %s", c.kind, c.status, got, c.want)
		}
	}
}

func TestCustomKindWithNoStatusSubresourceIsData(t *testing.T) {
	env := Env{NoStatusSubresource: true}
	want{Available, Exists, ""}.check(t, Judge(cache(""), env))
	want{NotYet, NotReady, ""}.check(t, Judge(cache(conditions("Ready=False")), env))
}

func TestCustomFailureMustOutlastTheGracePeriod(t *testing.T) {
	broken, fine := cache(conditions("Ready=False/Error+00")), cache(conditions("Ready=False/Warming"))
	edited := with(broken.DeepCopy(), int64(3), "metadata", "generation")
	history := new(History)
	for _, step := range []struct {
		second int
		obj    *unstructured.Unstructured
		want   State
	}{
		{100, broken, NotYet}, // The period starts with the run, however old the failure is.
		{129, broken, NotYet},
		{130, broken, Failed},
		{131, fine, NotYet},
		{132, broken, NotYet},
		{161, edited, NotYet},
		{190, edited, NotYet},
		{191, edited, Failed},
	} {
		now := start.Add(time.Duration(step.second) * time.Second)
		got := Judge(step.obj, Env{Now: now, History: history})
		if awaited := got.State == NotYet && step.obj != fine; got.State != step.want || awaited != got.Recheck.After(now) {
			t.Errorf("at %ds: got %+v, want %s", step.second, got, step.want)
		}
	}

	want{Failed, "NoDisk", ""}.check(t, Judge(cache(conditions("Stalled=True/NoDisk", "Ready=False/Error")), Env{Now: start, History: new(History)}))
	want{NotYet, "Error", ""}.check(t, Judge(broken, Env{Now: start.Add(29 * time.Second)}))
	want{Failed, "Error", ""}.check(t, Judge(broken, Env{Now: start.Add(30 * time.Second)}))
}
