package gate

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/access"
	"github.com/upyet/upyet/gate/internal/kindstate"
	"github.com/upyet/upyet/gate/internal/rights"
	"github.com/upyet/upyet/internal/kube"
)

// AccessState says whether a reconciler can use a kind. The zero value is Unknown.
type AccessState int

// The states. Only Absent means that the kind has no objects.
const (
	// Unknown means that the server has not given a definite answer.
	Unknown = AccessState(access.Unknown)
	// Usable means that the kind is served, and that the operator has the rights.
	Usable = AccessState(access.Usable)
	// Absent means that the kind is not served.
	Absent = AccessState(access.Absent)
	// Terminating means that its CRD is being deleted. The server creates no more
	// objects, and waits for the finalizers of those that exist.
	Terminating = AccessState(access.Terminating)
	// Forbidden means that the kind is served, and that a right is missing or the cache leaves out the namespace.
	Forbidden = AccessState(access.Forbidden)
)

func (s AccessState) String() string {
	switch s {
	case Usable:
		return "Usable"
	case Absent:
		return "Absent"
	case Terminating:
		return "Terminating"
	case Forbidden:
		return "Forbidden"
	default:
		return "Unknown"
	}
}

// Access says whether a reconciler can use a kind now, and why.
type Access struct {
	State   AccessState
	Reason  apis.Reason
	Message string
}

// Condition returns the answer as a condition for an object of that generation.
// It is True only if the state is Usable.
func (a Access) Condition(conditionType string, generation int64) metav1.Condition {
	c := metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, ObservedGeneration: generation, Reason: string(a.Reason), Message: a.Message}
	switch a.State {
	case Usable:
		c.Status = metav1.ConditionTrue
	case Unknown:
		c.Status = metav1.ConditionUnknown
	}
	if c.Reason == "" {
		c.Reason = a.State.String()
	}
	return c
}

// Verb is a verb of RBAC.
type Verb string

// The verbs. A server-side apply needs Patch, and Create for a new object.
const (
	Get    Verb = "get"
	List   Verb = "list"
	Watch  Verb = "watch"
	Create Verb = "create"
	Update Verb = "update"
	Patch  Verb = "patch"
	Delete Verb = "delete"
)

// Access says whether the need can be used in a namespace now. An empty
// namespace stands for all that the cache holds. A kind is Usable if
//
//   - it is served, and its CRD is not being deleted;
//   - its informer, if one is running, lists and watches that namespace;
//   - the server allows each of the verbs there. With no verbs and no informer,
//     those are the list and watch that a cached read would need.
//
// Answers are kept, so Access waits only for the first one, and for a cache
// that is syncing. Requeue fires when an answer changes.
func (m *Manager) Access(ctx context.Context, need apis.Need, namespace string, verbs ...Verb) Access {
	kinds := need.Kinds()
	if m.hasStarted() {
		m.kinds.Follow(need)
		m.waitFor(ctx, func() bool { return !m.kinds.Pending(kinds) })
	}
	answers := make([]access.Answer, len(kinds))
	for i, kind := range kinds {
		result := m.Result(kind)
		answers[i] = access.Discovered(kind, result)
		if answers[i].State != access.Usable {
			continue
		}
		if obstacle, found := m.obstacle(ctx, kind, result.Resource, namespace, verbs); found {
			answers[i] = obstacle
		}
	}
	a := access.Combine(need, answers)
	return Access{State: AccessState(a.State), Reason: a.Reason, Message: a.Message}
}

// obstacle returns what keeps a served kind from being used.
func (m *Manager) obstacle(ctx context.Context, kind apis.Kind, resource apis.Resource, namespace string, verbs []Verb) (_ access.Answer, found bool) {
	if !resource.Namespaced {
		namespace = ""
	}
	reading := m.cache.Reading(ctx, kindstate.GroupKind(kind), namespace)
	switch {
	case reading.Lasting && apierrors.IsForbidden(reading.Err):
		return access.Denied(kind, resource, reading.Namespace, string(List), string(Watch)), true
	case reading.Err != nil:
		return couldNotTell(fmt.Sprintf("whether %s can be read", kind), reading.Err, ""), true
	case reading.Running && !reading.Cached:
		return access.NotCached(kind, namespace), true
	}

	namespaces := []string{namespace}
	if resource.Namespaced && (namespace == "" || len(verbs) == 0) {
		namespaces = m.cache.Namespaces(resource.GroupVersionKind(), namespace)
	}
	if len(verbs) == 0 && !reading.Running {
		if len(namespaces) == 0 {
			return access.NotCached(kind, namespace), true
		}
		verbs = []Verb{List, Watch}
	}
	for _, namespace := range namespaces {
		var denied []string
		for _, verb := range verbs {
			allowed, err := m.rights.Allowed(ctx, rights.Right{Kind: kindstate.GroupKind(kind), Plural: resource.Plural, Namespace: namespace, Verb: string(verb)})
			if err != nil {
				return couldNotTell(fmt.Sprintf("whether the operator may %s %s", verb, kind), err, "system:basic-user"), true
			}
			if !allowed {
				denied = append(denied, string(verb))
			}
		}
		if len(denied) > 0 {
			return access.Denied(kind, resource, namespace, denied...), true
		}
	}
	return access.Answer{}, false
}

func couldNotTell(what string, err error, role string) access.Answer {
	return access.CouldNotTell(what, apis.Reason(kube.Classify(err)), kube.DescribeAny(err), role)
}
