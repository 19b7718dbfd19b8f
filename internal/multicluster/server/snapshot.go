package server

import (
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/kube/metawatch"
)

// A snapshot is what a request selects at one revision.
type snapshot struct {
	at          revision
	objects     []*metav1.PartialObjectMetadata
	unreachable []fleet.Status
}

// snapshot returns the objects with which a list or a watch starts.
func (s *store) snapshot(req *request, views []*view) (snapshot, *apierrors.StatusError) {
	snap, parts, err := s.collect(req, views)
	for _, part := range parts {
		part = slices.DeleteFunc(part, func(obj *metav1.PartialObjectMetadata) bool { return !req.selects(obj) })
		slices.SortFunc(part, metawatch.Compare)
		snap.objects = append(snap.objects, part...)
	}
	return snap, err
}

// collect is the part of snapshot that needs the lock. It returns the objects of each view, unfiltered.
func (s *store) collect(req *request, views []*view) (snap snapshot, parts [][]*metav1.PartialObjectMetadata, err *apierrors.StatusError) {
	s.mu.Lock()
	defer s.mu.Unlock()
	snap.at = s.head
	served := false
	for _, v := range views {
		if v.result.Err != nil {
			snap.unreachable = append(snap.unreachable, v.status())
		}
		served = served || v.result.State == apis.Unknown || v.result.State == apis.Present && (req.namespace == "" || v.result.Resource.Namespaced)
	}
	// Only a list, streamed or not, claims to be complete.
	mustBeComplete := !req.watch || req.markInitial
	switch {
	case !served:
		return snap, nil, notFound(fmt.Sprintf("no member serves %s at this path", req.groupResource()))
	case req.revision != 0 && (req.revision < s.first || req.revision > s.head):
		return snap, nil, expired(req.revision)
	case mustBeComplete && len(snap.unreachable) > 0 && !req.partial:
		return snap, nil, unavailable(snap.unreachable, "; to do without, start upyet serve with --partial, or add partial=true to the query")
	case req.exact && !req.watch:
		if events, _, ok := s.since(req.revision, setOf(views), 1); !ok || len(events) > 0 {
			return snap, nil, expired(req.revision)
		}
		snap.at = req.revision
	case req.watch && !req.initial && req.revision != 0:
		snap.at = req.revision
	}
	for _, v := range views {
		v.exposed = true
		if !req.watch || req.initial {
			part := make([]*metav1.PartialObjectMetadata, 0, len(v.objects))
			for _, obj := range v.objects {
				part = append(part, obj)
			}
			parts = append(parts, part)
		}
	}
	return snap, parts, nil
}

type viewSet map[*view]bool

func setOf(views []*view) viewSet {
	set := make(viewSet, len(views))
	for _, v := range views {
		set[v] = true
	}
	return set
}

// since returns up to limit events of the views after from, and the revision that they lead to. ok
// is false if the log has already dropped one of them.
func (s *store) since(from revision, views viewSet, limit int) (events []event, to revision, ok bool) {
	for v := range views {
		if from < v.minRevision {
			return nil, from, false
		}
	}
	for _, e := range s.log.after(from) {
		if views[e.view] {
			events = append(events, e)
			if len(events) == limit {
				return events, e.at, true
			}
		}
	}
	return events, s.head, true
}
