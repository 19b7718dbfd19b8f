package fleet

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube/metawatch"
)

// stragglerGrace is how long List waits for the other members once enough have answered.
const stragglerGrace = 3 * time.Second

// Object is the metadata of one object, without managedFields and without the copies of the object
// that some tools keep in annotations. It must not be modified.
type Object struct {
	*metav1.PartialObjectMetadata
	GroupKind schema.GroupKind
}

// Cluster returns the name of the object's member.
func (o Object) Cluster() string { return o.Annotations[ClusterAnnotation] }

// ClusterID returns the ID of the object's logical cluster in kcp. It is empty for any other member.
func (o Object) ClusterID() string { return o.Annotations[ClusterIDAnnotation] }

// Listing is the result of a List.
type Listing struct {
	// Objects are in the order of the members, then by kind, namespace and name.
	Objects []Object
	// Members has a Status for each member, in order. If one is Unknown, objects may be missing.
	Members []Status
}

// List reads every member once.
//
// It fails with a *DarkError if a member is unreachable, unless Options.Partial is set. A type that
// no member serves is also an error. If ctx is done, members that have not answered count as
// unreachable.
func List(ctx context.Context, members []Member, q Query, opts Options) (Listing, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	found, answered := map[string][]Object{}, map[string]bool{}
	graceTimer := time.AfterFunc(math.MaxInt64, cancel)
	defer graceTimer.Stop()
	statuses, err := run(ctx, members, q, opts, true, Handler{
		OnChange: func(e Event) { found[e.Cluster()] = append(found[e.Cluster()], e.Object) },
		OnStatus: func(s Status) {
			if s.State != apis.Unknown && !answered[s.Cluster] {
				answered[s.Cluster] = true
				if len(answered) == opts.Enough {
					graceTimer.Reset(stragglerGrace)
				}
			}
		},
	})
	if err != nil {
		return Listing{}, err
	}
	unreachable := slices.DeleteFunc(slices.Clone(statuses), func(s Status) bool { return s.State != apis.Unknown })
	if len(unreachable) > 0 && !opts.Partial {
		return Listing{}, &DarkError{Members: unreachable}
	}
	listing := Listing{Members: statuses}
	for _, m := range members {
		slices.SortFunc(found[m.Name], func(a, b Object) int {
			return cmp.Or(strings.Compare(a.GroupKind.Group, b.GroupKind.Group), strings.Compare(a.GroupKind.Kind, b.GroupKind.Kind),
				metawatch.Compare(a.PartialObjectMetadata, b.PartialObjectMetadata))
		})
		listing.Objects = append(listing.Objects, found[m.Name]...)
	}
	return listing, nil
}

// Event is a change of one object.
type Event struct {
	// Type is Added, Modified or Deleted.
	Type watch.EventType
	Object
}

// Handler receives the events of a Watch. Calls do not overlap, and block every member while they
// run. Either function may be nil.
type Handler struct {
	OnChange func(Event)
	// OnStatus receives each member's first Status, after its initial objects, and then every change of
	// it. A member that serves none of the types has no Status until another member has resolved them.
	OnStatus func(Status)
}

// Watch delivers every object as Added, and then each change, until ctx is done. It returns each
// member's last Status. An error means that the query is invalid.
//
// It follows a resource that is installed on a member, changes version or is removed. When an
// unreachable member recovers, Watch delivers the difference, in which an object with a new UID is
// Deleted and then Added.
func Watch(ctx context.Context, members []Member, q Query, opts Options, handler Handler) ([]Status, error) {
	return run(ctx, members, q, opts, false, handler)
}
