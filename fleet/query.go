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
	// Types are written as for kubectl. What one means on any member, in
	// whatever version, is asked of all of them.
	Types []apis.Type
	// Namespace is empty for all. It is ignored for a resource that has none.
	Namespace string
	// OwnNamespace uses each member's Namespace instead.
	OwnNamespace bool
	// Selector and Name narrow the selection, if they are set.
	Selector labels.Selector
	Name     string
}

// Options qualify a List or a Watch.
type Options struct {
	// Partial has List return what the others have when a member is dark. A Watch always goes on.
	Partial bool
	// Timeout, if positive, is the most that List gives each member for its
	// discovery, and again for its objects. Without it a member is dark after
	// 10s of silence, or 5s of failed requests.
	Timeout time.Duration
	// Enough, if positive, has List give the others only 3s more once this many have answered.
	Enough int
	// Concurrency is as for Each.
	Concurrency int
}

// DarkError names the members that a List could not ask.
type DarkError struct{ Members []Status }

func (e *DarkError) Error() string {
	parts := make([]string, len(e.Members))
	for i, s := range e.Members {
		parts[i] = s.Cluster + ": " + s.Message
	}
	return "could not ask " + strings.Join(parts, "; ")
}

func (q Query) check(members []Member) error {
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
