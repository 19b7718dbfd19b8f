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

// Item is the element type of a report: an object's verdict, or an API's.
type Item interface{ wait.Item | rollout.APIItem }

// VerdictLine writes one item as a line of -o jsonl.
func VerdictLine[T Item](w io.Writer, at time.Time, item T) error {
	return JSONLine(w, struct {
		Type lineType  `json:"type"`
		Time time.Time `json:"time"`
		Item T         `json:"item"`
	}{verdictLine, at.UTC(), item})
}

// SummaryLine writes the whole report as the last line of -o jsonl.
func SummaryLine[R any](w io.Writer, at time.Time, report R) error {
	return JSONLine(w, struct {
		Type   lineType  `json:"type"`
		Time   time.Time `json:"time"`
		Report R         `json:"report"`
	}{summaryLine, at.UTC(), report})
}
