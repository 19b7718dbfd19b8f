// Package api holds the part of KubeFleet's APIs that the agent uses. It does no I/O.
package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/internal/object"
)

// Names that KubeFleet's hub and agent use too.
const (
	Group           = "placement.kubernetes-fleet.io"
	Version         = "v1beta1"
	WorkKind        = "Work"
	AppliedWorkKind = "AppliedWork"
	Finalizer       = "kubernetes-fleet.io/work-cleanup"
	// PlacementLabel is on each Work that KubeFleet's hub has made.
	PlacementLabel = "kubernetes-fleet.io/parent-CRP"
)

// GroupVersion returns the group and version of both kinds.
func GroupVersion() schema.GroupVersion { return schema.GroupVersion{Group: Group, Version: Version} }

// ConditionType names a condition of a Work or of a manifest.
type ConditionType string

// The condition types. Pruned is upyet's own, and is present only while it is False.
const (
	Applied      ConditionType = "Applied"
	Available    ConditionType = "Available"
	DiffReported ConditionType = "DiffReported"
	Pruned       ConditionType = "Pruned"
)

// Reason is a condition's reason.
type Reason string

// The reasons of a manifest's conditions.
const (
	IsApplied           Reason = "Applied"
	DecodingErred       Reason = "DecodingErred"
	Duplicated          Reason = "Duplicated"
	FoundGenerateName   Reason = "FoundGenerateName"
	FoundDrifts         Reason = "FoundDrifts"
	NotTakenOver        Reason = "NotTakenOver"
	FailedToTakeOver    Reason = "FailedToTakeOver"
	ManifestApplyFailed Reason = "ManifestApplyFailed"

	IsAvailable     Reason = "Available"
	NotTrackable    Reason = "NotTrackable"
	NotAvailableYet Reason = "ManifestNotAvailableYet"
	// NotJudged is what KubeFleet calls Failed: it is the check that failed, not the object.
	NotJudged Reason = "Failed"
	// ObjectFailed stands in for an object's own reason Failed, which would read as NotJudged.
	ObjectFailed Reason = "ObjectFailed"

	NoDiffFound        Reason = "NoDiffFound"
	FoundDiff          Reason = "FoundDiff"
	FailedToReportDiff Reason = "FailedToReportDiff"
)

// The reasons of a Work's conditions.
const (
	AllApplied          Reason = "AllManifestsApplied"
	SomeNotApplied      Reason = "SomeManifestsAreNotApplied"
	AllAvailable        Reason = "AllManifestsAvailable"
	WorkNotTrackable    Reason = "WorkNotTrackable"
	SomeNotAvailable    Reason = "SomeManifestsAreNotAvailable"
	AllDiffReported     Reason = "AllManifestsDiffReported"
	SomeDiffNotReported Reason = "SomeManifestsHaveNotReportedDiff"
	ObjectsRemain       Reason = "ObjectsRemain"
)

// Status is the status of a Work.
type Status struct {
	Conditions []metav1.Condition `json:"conditions"`
	Manifests  []ManifestStatus   `json:"manifestConditions,omitempty"`
}

// ManifestStatus is the status of one manifest.
type ManifestStatus struct {
	Identifier Identifier         `json:"identifier"`
	Conditions []metav1.Condition `json:"conditions"`
	Diff       *DiffDetails       `json:"diffDetails,omitempty"`
	Drift      *DriftDetails      `json:"driftDetails,omitempty"`
}

// Identifier names a manifest, as far as it could be read.
type Identifier struct {
	Ordinal   int    `json:"ordinal"`
	Group     string `json:"group,omitempty"`
	Version   string `json:"version,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Resource  string `json:"resource,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// Ref returns the object's key. Its namespace is certain only if the kind is served.
func (id Identifier) Ref() object.Ref {
	return object.Ref{Kind: id.GroupKind(), Namespace: id.Namespace, Name: id.Name}
}

// GroupKind returns the manifest's kind.
func (id Identifier) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: id.Group, Kind: id.Kind}
}

// DiffDetails say how an object on the member differs from its manifest.
type DiffDetails struct {
	Observed      metav1.Time  `json:"observationTime"`
	FirstObserved metav1.Time  `json:"firstDiffedObservedTime"`
	Generation    *int64       `json:"observedInMemberClusterGeneration,omitempty"`
	Differences   []Difference `json:"observedDiffs,omitempty"`
}

// DriftDetails say how an object on the member has changed since its manifest was applied. They convert to and from DiffDetails.
type DriftDetails struct {
	Observed      metav1.Time  `json:"observationTime"`
	FirstObserved metav1.Time  `json:"firstDriftedObservedTime"`
	Generation    *int64       `json:"observedInMemberClusterGeneration,omitempty"`
	Differences   []Difference `json:"observedDrifts,omitempty"`
}

// Difference is one field. A value is empty on the side that lacks the field.
type Difference struct {
	Path   string `json:"path"`
	Hub    string `json:"valueInHub,omitempty"`
	Member string `json:"valueInMember,omitempty"`
}

// AppliedWork is a member's record of what one Work has applied there.
type AppliedWork struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		WorkName      string `json:"workName"`
		WorkNamespace string `json:"workNamespace"`
	} `json:"spec"`
	Status Records `json:"status,omitzero"`
}

// Records are an AppliedWork's status.
type Records struct {
	Objects []Record `json:"appliedResources,omitempty"`
}

// Record is an object that a Work owns. With no UID, it is one that the agent was about to write.
type Record struct {
	Identifier `json:",inline"`
	UID        types.UID `json:"uid,omitempty"`
}
