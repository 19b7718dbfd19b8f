// Package rights remembers what the API server allows the operator to do, and
// notices when that changes. It asks with
// SelfSubjectAccessReviews, as an operator may rarely watch RBAC's objects.
package rights

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/internal/kube"
)

const (
	// pollsPerReview is after how many polls a right that no caller lacks is reviewed again.
	pollsPerReview = 12
	// forgetAfter is how long a right is remembered after it was last asked for. Its namespace may be gone.
	forgetAfter = time.Hour
	// reviewInterval spaces out the reviews that no caller waits for.
	reviewInterval = 50 * time.Millisecond
)

// A Right is a verb on a resource. An empty Namespace is the whole cluster.
type Right struct {
	Kind                    schema.GroupKind
	Plural, Namespace, Verb string
}

type review struct {
	allowed bool
	// err is why the server has never answered.
	err error
	// needed is false for a cluster-wide right that only stands in for those in each namespace.
	needed bool
	// doubted means that an allowed right may have been taken away.
	doubted             bool
	reviewedAt, askedAt time.Time
}

// Reviews holds the last review of each right. It is safe for concurrent use.
type Reviews struct {
	conn     *kube.Conn
	onChange func(schema.GroupKind)

	mu      sync.Mutex
	reviews map[Right]*review
	// changed holds the kinds that onChange has yet to get.
	changed map[schema.GroupKind]bool
}

// New returns a Reviews whose Run calls onChange when an answer that it gave no longer holds.
func New(conn *kube.Conn, onChange func(schema.GroupKind)) *Reviews {
	return &Reviews{conn: conn, onChange: onChange, reviews: map[Right]*review{}, changed: map[schema.GroupKind]bool{}}
}

// Allowed reports whether the operator has the right. It sends a request only
// for a right that is new or in doubt, and none for a namespace if the right is
// allowed in the whole cluster.
func (r *Reviews) Allowed(ctx context.Context, right Right) (bool, error) {
	clusterWide := right
	clusterWide.Namespace = ""
	if right != clusterWide && r.ask(ctx, clusterWide, false).allowed {
		return true, nil
	}
	last := r.ask(ctx, right, true)
	return last.allowed, last.err
}

func (r *Reviews) ask(ctx context.Context, right Right, needed bool) review {
	stored := r.current(right)
	if stored == nil {
		stored = r.refresh(ctx, right)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	stored.askedAt, stored.needed = time.Now(), stored.needed || needed
	return *stored
}

// current returns the right's review, or nil if there is none or it is in doubt.
func (r *Reviews) current(right Right) *review {
	r.mu.Lock()
	defer r.mu.Unlock()
	if stored := r.reviews[right]; stored != nil && !stored.doubted {
		return stored
	}
	return nil
}

// Invalidate has the kind's allowed rights reviewed again when they are next asked for.
func (r *Reviews) Invalidate(kind schema.GroupKind) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for right, stored := range r.reviews {
		if right.Kind == kind {
			stored.doubted = stored.allowed
		}
	}
}

// Run reviews the rights again in rounds, with a pause of poll between two,
// until ctx ends. It reports changes once a round, as one binding can change
// the rights in every namespace.
func (r *Reviews) Run(ctx context.Context, poll time.Duration) {
	for kube.Sleep(ctx, poll, nil) {
		for _, right := range r.due(poll) {
			r.refresh(ctx, right)
			if !kube.Sleep(ctx, reviewInterval, nil) {
				return
			}
		}
		for _, kind := range r.takeChanged() {
			r.onChange(kind)
		}
	}
}

// due returns the rights to review in this round, and forgets those that nobody has asked for.
func (r *Reviews) due(poll time.Duration) (rights []Right) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for right, stored := range r.reviews {
		switch {
		case time.Since(stored.askedAt) > forgetAfter:
			delete(r.reviews, right)
			r.changed[right.Kind] = true // Whoever still relies on it asks again.
		case stored.needed && !stored.allowed, time.Since(stored.reviewedAt) > pollsPerReview*poll:
			rights = append(rights, right)
		}
	}
	return rights
}

func (r *Reviews) takeChanged() []schema.GroupKind {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer clear(r.changed)
	return slices.Collect(maps.Keys(r.changed))
}

// refresh sends a review, and stores it. A failed request does not replace an answer.
func (r *Reviews) refresh(ctx context.Context, right Right) *review {
	allowed, err := r.send(ctx, right)
	r.mu.Lock()
	defer r.mu.Unlock()
	stored := r.reviews[right]
	switch {
	case stored == nil:
		stored = &review{askedAt: time.Now()}
		r.reviews[right] = stored
	case err != nil:
		return stored
	case stored.allowed && !allowed && !stored.doubted:
		stored.doubted = true // A starting server may not have loaded every binding, so it has to say so twice.
		return stored
	case stored.allowed != allowed || stored.err != nil:
		r.changed[right.Kind] = true
	}
	stored.allowed, stored.err, stored.doubted, stored.reviewedAt = allowed, err, false, time.Now()
	return stored
}

func (r *Reviews) send(ctx context.Context, right Right) (allowed bool, err error) {
	const kind = "SelfSubjectAccessReview"
	version := authorizationv1.SchemeGroupVersion
	request := &authorizationv1.SelfSubjectAccessReview{TypeMeta: metav1.TypeMeta{APIVersion: version.String(), Kind: kind}}
	request.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
		Group: right.Kind.Group, Resource: right.Plural, Namespace: right.Namespace, Verb: right.Verb,
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(request)
	if err != nil {
		return false, err
	}
	col := kube.Collection{Resource: version.WithResource("selfsubjectaccessreviews"), Kind: kind}
	response, err := r.conn.Create(ctx, col, &unstructured.Unstructured{Object: fields}, kube.WriteOptions{})
	if err != nil {
		return false, err
	}
	allowed, _, _ = unstructured.NestedBool(response.Object.Object, "status", "allowed")
	failure, _, _ := unstructured.NestedString(response.Object.Object, "status", "evaluationError")
	if !allowed && failure != "" {
		return false, errors.New("the authorizer failed: " + failure)
	}
	return allowed, nil
}
