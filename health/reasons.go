package health

// Reason is a stable CamelCase word for why a verdict is what it is. Where
// Kubernetes has its own word, such as CrashLoopBackOff or
// BackoffLimitExceeded, that is used instead of one of these.
type Reason string

// Reasons for any kind.
const (
	Exists          Reason = "Exists"
	Ready           Reason = "Ready"
	NotReady        Reason = "NotReady"
	Deleting        Reason = "Deleting"
	StaleStatus     Reason = "StaleStatus"
	NoStatus        Reason = "NoStatus"
	NoSignal        Reason = "NoSignal"
	MalformedObject Reason = "MalformedObject"
)

// Reasons for kinds that a rule or the conventions judge.
const (
	ReportedFailure Reason = "ReportedFailure"
	MissingField    Reason = "MissingField"
	RelatedNotRead  Reason = "RelatedNotRead"
	RuleError       Reason = "RuleError"
	RuleTooCostly   Reason = "RuleTooCostly"
)

// Reasons for workloads and pods.
const (
	RolledOut                Reason = "RolledOut"
	RollingOut               Reason = "RollingOut"
	Paused                   Reason = "Paused"
	ProgressDeadlineExceeded Reason = "ProgressDeadlineExceeded"
	ReplicaFailure           Reason = "ReplicaFailure"
	BlockedByOldPod          Reason = "BlockedByOldPod"
	Completed                Reason = "Completed"
	Running                  Reason = "Running"
	JobFailed                Reason = "JobFailed"
	PodFailed                Reason = "PodFailed"
	Starting                 Reason = "Starting"
	Unschedulable            Reason = "Unschedulable"
	CrashLoopBackOff         Reason = "CrashLoopBackOff"
	ImagePullBackOff         Reason = "ImagePullBackOff"
	InvalidImageName         Reason = "InvalidImageName"
	Settling                 Reason = "Settling"
	LivenessProbeFailed      Reason = "LivenessProbeFailed"
	NodeNotReady             Reason = "NodeNotReady"
	PodsNotRead              Reason = "PodsNotRead"
)

// Reasons for the other built-in kinds.
const (
	HasAddress           Reason = "HasAddress"
	NoAddress            Reason = "NoAddress"
	ExternalName         Reason = "ExternalName"
	Bound                Reason = "Bound"
	Unbound              Reason = "Unbound"
	VolumeLost           Reason = "VolumeLost"
	VolumeFailed         Reason = "VolumeFailed"
	VolumeReleased       Reason = "VolumeReleased"
	WaitForFirstConsumer Reason = "WaitForFirstConsumer"
	Established          Reason = "Established"
	NotEstablished       Reason = "NotEstablished"
	NamesNotAccepted     Reason = "NamesNotAccepted"
	BudgetMet            Reason = "BudgetMet"
	InsufficientPods     Reason = "InsufficientPods"
	ScalingActive        Reason = "ScalingActive"
	ScalingDisabled      Reason = "ScalingDisabled"
)

// Reasons for KubeFleet's kinds. A Work or a placement that is not available has the reason of its worst manifest.
const (
	NotTrackable    Reason = "NotTrackable"
	OnlyCompared    Reason = "OnlyCompared"
	AgentSilent     Reason = "AgentSilent"
	AgentBehind     Reason = "AgentBehind"
	NotJoined       Reason = "NotJoined"
	NoMembers       Reason = "NoMembers"
	NothingSelected Reason = "NothingSelected"
)
