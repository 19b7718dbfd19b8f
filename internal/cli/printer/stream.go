package printer

import (
	"io"
	"time"

	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/wait"
)

type lineType string

const (
	verdictLine lineType = "verdict"
	summaryLine lineType = "summary"
)

// Item is what a report has one of for each object or API.
type Item interface{ wait.Item | rollout.APIItem }

// VerdictLine writes one line of -o jsonl.
func VerdictLine[T Item](w io.Writer, at time.Time, item T) error {
	return JSONLine(w, struct {
		Type lineType  `json:"type"`
		Time time.Time `json:"time"`
		Item T         `json:"item"`
	}{verdictLine, at.UTC(), item})
}

// SummaryLine writes the last one.
func SummaryLine[R any](w io.Writer, at time.Time, report R) error {
	return JSONLine(w, struct {
		Type   lineType  `json:"type"`
		Time   time.Time `json:"time"`
		Report R         `json:"report"`
	}{summaryLine, at.UTC(), report})
}
