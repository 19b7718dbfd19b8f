package server

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// maxLogBytes bounds the log when objects have large annotations.
const maxLogBytes = 64 << 20

// A revision is a resource version. The first one is the clock in microseconds. The clock advances
// faster than events arrive, so every revision from an earlier process is too old.
type revision uint64

func firstRevision() revision     { return revision(time.Now().UnixMicro()) }
func (r revision) String() string { return strconv.FormatUint(uint64(r), 10) }

// An event is one change of an object. before is nil for an addition, and after is nil for a deletion.
type event struct {
	at            revision
	view          *view
	before, after *metav1.PartialObjectMetadata
}

func (e event) size() (bytes int) {
	for _, obj := range []*metav1.PartialObjectMetadata{e.before, e.after} {
		if obj != nil {
			bytes += obj.Size()
		}
	}
	return bytes
}

// An eventLog holds the latest events of all views. Watchers read it at their own pace, and have no buffers.
type eventLog struct {
	limit  int
	events []event
	bytes  int
}

// add appends an event and compacts the log. Only views that lose an event are affected, so a busy
// resource never expires the watches of a quiet one.
func (l *eventLog) add(e event) {
	l.events, l.bytes = append(l.events, e), l.bytes+e.size()
	for len(l.events) > l.limit || l.bytes > maxLogBytes {
		oldest := l.events[0]
		oldest.view.minRevision = oldest.at
		l.events[0] = event{}
		l.events, l.bytes = l.events[1:], l.bytes-oldest.size()
	}
}

// after returns the events later than the revision. The result is valid only until the next add.
func (l *eventLog) after(at revision) []event {
	i, _ := slices.BinarySearchFunc(l.events, at+1, func(e event, at revision) int { return cmp.Compare(e.at, at) })
	return l.events[i:]
}
