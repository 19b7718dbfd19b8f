package api_test

import (
	"strings"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/work/internal/api"
)

func TestWhatTheAgentCannotDoIsNamed(t *testing.T) {
	for spec, want := range map[string]string{
		"": "",
		"applyStrategy: {type: ClientSideApply, whenToApply: Always, whenToTakeOver: Always, comparisonOption: PartialComparison}": "",
		"applyStrategy: {type: ReportDiff, whenToApply: IfNotDrifted}":                                                             "",
		"applyStrategy: {whenToApply: IfNotDrifted}":                                                                               "",
		"reportBackStrategy: {type: Disabled}":                                                                                     "",

		"applyStrategy: {whenToApply: Never}":    "applyStrategy.whenToApply: Never",
		"applyStrategy: {type: Replace}":         "applyStrategy.type: Replace",
		"applyStrategy: {whenToTakeOver: never}": "applyStrategy.whenToTakeOver: never",
		"applyStrategy: {whenToDelete: Never}":   "applyStrategy.whenToDelete",
		"reportBackStrategy: {type: Mirror}":     "reportBackStrategy.type: Mirror",
		"workload: {manifests: all}":             "cannot be read",
	} {
		got := api.ReadWork(tc.Parse(t, "{apiVersion: a/v1, kind: Work, metadata: {name: a}, spec: {"+spec+"}}")).Unsupported
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}
