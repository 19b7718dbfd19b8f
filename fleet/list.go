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

// linger is how long the others get once enough members have answered.
const linger = 3 * time.Second

// Object is the metadata of one object, without managedFields and the copies
// that tools keep in annotations. It must not be modified.
type Object struct {
	*metav1.PartialObjectMetadata
	GroupKind schema.GroupKind
}

// Cluster is the name of the object's member.
func (o Object) Cluster() string { return o.Annotations[ClusterAnnotation] }

// Listing is the result of a List.
type Listing struct {
	// Objects are in the order of the members, then by kind, namespace and name.
	Objects []Object
	// Members has a Status for each member, in order. An Unknown one is a warning that objects may be missing.
	Members []Status
}

// List reads every member once.
//
// A dark member makes it fail with a *DarkError, unless the options say
// Partial. A type that no member serves is an error, too. If the context
// ends, a member that has not answered is dark.
func List(ctx context.Context, members []Member, q Query, opts Options) (Listing, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	found, answered := map[string][]Object{}, map[string]bool{}
	last := time.AfterFunc(math.MaxInt64, cancel)
	defer last.Stop()
	statuses, err := run(ctx, members, q, opts, true, Handler{
		OnChange: func(e Event) { found[e.Cluster()] = append(found[e.Cluster()], e.Object) },
		OnStatus: func(s Status) {
			if s.State != apis.Unknown && !answered[s.Cluster] {
				if answered[s.Cluster] = true; len(answered) == opts.Enough {
					last.Reset(linger)
				}
			}
		},
	})
	if err != nil {
		return Listing{}, err
	}
	dark := slices.DeleteFunc(slices.Clone(statuses), func(s Status) bool { return s.State != apis.Unknown })
	if len(dark) > 0 && !opts.Partial {
		return Listing{}, &DarkError{Members: dark}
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

// Handler takes a Watch's news. Calls do not overlap, and every member waits for them. Either may be nil.
type Handler struct {
	OnChange func(Event)
	// OnStatus gets each member's first Status, after the objects that it had, and every later one that differs.
	// A member that serves none of the types has none until another has shown what they mean.
	OnStatus func(Status)
}

// Watch hands over every object as Added, and then each change, until ctx ends.
// It gives each member's last Status. An error means that the query is unusable.
//
// It follows a resource that arrives on a member, changes version or goes. When
// a dark member is back it hands over the difference, in which an object with a
// new UID is Deleted and Added.
func Watch(ctx context.Context, members []Member, q Query, opts Options, handler Handler) ([]Status, error) {
	return run(ctx, members, q, opts, false, handler)
}
