package server

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// logBytes bounds the log where objects have large annotations.
const logBytes = 64 << 20

// A revision is a resource version. The first is the clock in microseconds,
// which runs faster than events come, so that an earlier process's are all too old.
type revision uint64

func firstRevision() revision     { return revision(time.Now().UnixMicro()) }
func (r revision) String() string { return strconv.FormatUint(uint64(r), 10) }

// An event has no before if it adds an object, and no after if it deletes one.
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

// add raises the floor of each view that loses an event, so that a busy resource never expires a quiet one.
func (l *eventLog) add(e event) {
	l.events, l.bytes = append(l.events, e), l.bytes+e.size()
	for len(l.events) > l.limit || l.bytes > logBytes {
		oldest := l.events[0]
		oldest.view.floor = oldest.at
		l.events[0] = event{}
		l.events, l.bytes = l.events[1:], l.bytes-oldest.size()
	}
}

// after is only valid until the next add.
func (l *eventLog) after(at revision) []event {
	i, _ := slices.BinarySearchFunc(l.events, at+1, func(e event, at revision) int { return cmp.Compare(e.at, at) })
	return l.events[i:]
}
