// Package rights remembers what the API server allows the operator to do, and
// notices when a missing right is granted. It asks with
// SelfSubjectAccessReviews, as an operator may rarely watch RBAC's objects.
package rights

import (
	"context"
	"errors"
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
	// allowedFor is how long an allowed right is trusted, unless a request is refused.
	allowedFor = 10 * time.Minute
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
	err                 error
	reviewedAt, askedAt time.Time
}

// Reviews holds the last review of each right. It is safe for concurrent use.
type Reviews struct {
	conn     *kube.Conn
	onChange func(schema.GroupKind)

	mu      sync.Mutex
	reviews map[Right]*review
}

// New returns a Reviews that calls onChange when an answer that it gave no longer holds.
func New(conn *kube.Conn, onChange func(schema.GroupKind)) *Reviews {
	return &Reviews{conn: conn, onChange: onChange, reviews: map[Right]*review{}}
}

// Allowed reports whether the operator has the right. It sends a request only
// for a right that is new, or was allowed too long ago.
func (r *Reviews) Allowed(ctx context.Context, right Right) (bool, error) {
	last, current := r.ask(right)
	if !current {
		last = r.refresh(ctx, right)
	}
	return last.allowed, last.err
}

func (r *Reviews) ask(right Right) (last review, current bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	stored := r.reviews[right]
	if stored == nil {
		return review{}, false
	}
	stored.askedAt = time.Now()
	return *stored, !stored.allowed || time.Since(stored.reviewedAt) < allowedFor
}

// Invalidate has the kind's allowed rights reviewed again when they are next asked for.
func (r *Reviews) Invalidate(kind schema.GroupKind) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for right, stored := range r.reviews {
		if right.Kind == kind {
			stored.reviewedAt = time.Time{}
		}
	}
}

// Run reviews each right that is not allowed again, with a pause of poll
// between two rounds, until ctx ends.
func (r *Reviews) Run(ctx context.Context, poll time.Duration) {
	for kube.Sleep(ctx, poll, nil) {
		for _, right := range r.missing() {
			r.refresh(ctx, right)
			if !kube.Sleep(ctx, reviewInterval, nil) {
				return
			}
		}
	}
}

// missing returns the rights that are not allowed, and forgets those that nobody has asked for.
func (r *Reviews) missing() (rights []Right) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for right, stored := range r.reviews {
		unused := time.Since(stored.askedAt) > forgetAfter
		switch {
		case unused && !stored.allowed:
			r.onChange(right.Kind) // Whoever still waits for it asks again.
		case !stored.allowed:
			rights = append(rights, right)
		}
		if unused {
			delete(r.reviews, right)
		}
	}
	return rights
}

// refresh sends a review, and stores it. A failed request does not replace an answer.
func (r *Reviews) refresh(ctx context.Context, right Right) review {
	allowed, err := r.send(ctx, right)
	r.mu.Lock()
	defer r.mu.Unlock()
	stored := r.reviews[right]
	switch {
	case stored == nil:
		stored = &review{askedAt: time.Now()}
		r.reviews[right] = stored
	case err != nil:
		return *stored
	case stored.allowed != allowed || stored.err != nil:
		r.onChange(right.Kind)
	}
	stored.allowed, stored.err, stored.reviewedAt = allowed, err, time.Now()
	return *stored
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
