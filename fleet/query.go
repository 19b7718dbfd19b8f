package fleet

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
)

// Query selects objects on every member.
type Query struct {
	// Types are written as for kubectl. The resources that a type names on any member are read from all
	// members, in whichever version each serves.
	Types []apis.Type
	// Namespace is empty for all namespaces. It is ignored for a cluster-scoped resource.
	Namespace string
	// OwnNamespace uses each member's Namespace instead.
	OwnNamespace bool
	// Selector and Name narrow the selection, if they are set.
	Selector labels.Selector
	Name     string
}

// Options configure a List or a Watch.
type Options struct {
	// Partial makes List return the other members' objects when one is unreachable. A Watch always continues.
	Partial bool
	// Timeout, if positive, bounds List's discovery on each member, and again its read of the objects.
	// Without it, a member is unreachable after 10s without a response, or 5s of failed requests.
	Timeout time.Duration
	// Enough, if positive, makes List wait only 3s more once that many members have answered.
	Enough int
	// Concurrency is as for Each.
	Concurrency int
}

// DarkError is returned by List when members are unreachable. Members holds their statuses.
type DarkError struct{ Members []Status }

func (e *DarkError) Error() string {
	parts := make([]string, len(e.Members))
	for i, s := range e.Members {
		parts[i] = s.Cluster + ": " + s.Message
	}
	return "could not ask " + strings.Join(parts, "; ")
}

func (q Query) validate(members []Member) error {
	if len(members) == 0 || len(q.Types) == 0 {
		return errors.New("a query needs a member and a type")
	}
	if err := kube.CheckNames(q.Namespace, q.Name); err != nil {
		return err
	}
	names := map[string]bool{}
	for _, m := range members {
		if names[m.Name] || m.Name == "" {
			return fmt.Errorf("each member needs a name of its own, which %q is not", m.Name)
		}
		names[m.Name] = true
	}
	return nil
}

func (q Query) filter() (f kube.Filter) {
	if q.Name != "" {
		f = kube.ByName(q.Name)
	}
	f.Labels = kube.Labels(q.Selector)
	return f
}

func (q Query) namespace(m Member) string {
	if q.OwnNamespace {
		return m.Namespace
	}
	return q.Namespace
}
