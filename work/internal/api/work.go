package api

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"
)

// Work is a set of manifests that a hub wants on a member.
type Work struct {
	metav1.ObjectMeta
	Manifests []json.RawMessage
	Strategy  Strategy
	// Unsupported, if set, names what the Work asks for and the agent cannot do.
	Unsupported string
	// Size is the object's size in bytes, without its status.
	Size int
	// Object is the whole Work, as it was read.
	Object *unstructured.Unstructured
}

// Strategy is spec.applyStrategy. An empty field has KubeFleet's default.
type Strategy struct {
	Type             StrategyType `json:"type"`
	Comparison       Comparison   `json:"comparisonOption"`
	WhenToApply      When         `json:"whenToApply"`
	WhenToTakeOver   When         `json:"whenToTakeOver"`
	AllowCoOwnership bool         `json:"allowCoOwnership"`
	ServerSide       struct {
		Force bool `json:"force"`
	} `json:"serverSideApplyConfig"`
}

// StrategyType is how manifests are applied, if at all.
type StrategyType string

// Comparison is which fields count as a difference.
type Comparison string

// When is a condition for applying or for taking over.
type When string

// The supported values.
const (
	ClientSideApply StrategyType = "ClientSideApply"
	ServerSideApply StrategyType = "ServerSideApply"
	ReportDiff      StrategyType = "ReportDiff"

	PartialComparison Comparison = "PartialComparison"
	FullComparison    Comparison = "FullComparison"

	Always       When = "Always"
	IfNoDiff     When = "IfNoDiff"
	IfNotDrifted When = "IfNotDrifted"
	Never        When = "Never"
)

// Forces reports whether other managers' fields are overwritten, as a client-side apply always does.
func (s Strategy) Forces() bool { return s.Type != ServerSideApply || s.ServerSide.Force }

type spec struct {
	Workload struct {
		Manifests []json.RawMessage `json:"manifests"`
	} `json:"workload"`
	Strategy   Strategy `json:"applyStrategy"`
	ReportBack struct {
		Type        string `json:"type"`
		Destination string `json:"destination"`
	} `json:"reportBackStrategy"`
}

// ReadWork decodes a Work. It never fails: a spec that cannot be read is Unsupported.
func ReadWork(obj *unstructured.Unstructured) *Work {
	w := &Work{Object: obj}
	metadata, _ := json.Marshal(obj.Object["metadata"])
	_ = json.Unmarshal(metadata, &w.ObjectMeta) // The server has validated it.
	raw, _ := json.Marshal(obj.Object["spec"])
	w.Size = len(metadata) + len(raw)

	var s spec
	unknown, err := kjson.UnmarshalStrict(raw, &s, kjson.DisallowUnknownFields)
	if err != nil {
		w.Unsupported = "the spec cannot be read: " + err.Error()
		return w
	}
	w.Manifests, w.Strategy = s.Workload.Manifests, s.Strategy
	options := slices.Concat(
		unsupported("applyStrategy.type", s.Strategy.Type, ClientSideApply, ServerSideApply, ReportDiff),
		unsupported("applyStrategy.comparisonOption", s.Strategy.Comparison, PartialComparison, FullComparison),
		unsupported("applyStrategy.whenToTakeOver", s.Strategy.WhenToTakeOver, Always, IfNoDiff, Never),
		unsupported("reportBackStrategy.type", s.ReportBack.Type, "Disabled"),
	)
	if s.Strategy.Type != ReportDiff {
		options = append(options, unsupported("applyStrategy.whenToApply", s.Strategy.WhenToApply, Always, IfNotDrifted)...)
	}
	for _, field := range unknown {
		options = append(options, "the "+field.Error())
	}
	if len(options) > 0 {
		w.Unsupported = fmt.Sprintf("this agent does not support %s; remove that from the spec", strings.Join(options, ", "))
	}
	return w
}

func unsupported[T ~string](field string, value T, supported ...T) []string {
	if value == "" || slices.Contains(supported, value) {
		return nil
	}
	return []string{fmt.Sprintf("%s: %s", field, value)}
}

// ReadStatus decodes the status of a Work. It returns an empty status for one that cannot be read, so that it is replaced.
func ReadStatus(obj *unstructured.Unstructured) Status {
	var s Status
	fields, _ := obj.Object["status"].(map[string]any)
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &s) != nil {
		return Status{}
	}
	return s
}
