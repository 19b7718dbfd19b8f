package release

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

// Revision is one deploy or rollback of a release.
type Revision struct {
	Number int       `json:"revision"`
	Time   time.Time `json:"time"`
	// User is the name that the server knows its author by. It is empty if the server would not tell.
	User    string       `json:"user"`
	Outcome wait.Outcome `json:"outcome"`
	// Cause says why it did not become available.
	Cause string `json:"cause,omitempty"`
	// RollbackTo is set for a rollback.
	RollbackTo int `json:"rollbackTo,omitempty"`
	// Counts has the number of objects with each action.
	Counts map[wait.Action]int `json:"counts"`
}

// Summary is a release and its newest revision.
type Summary struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Revision
	// Objects counts those of that revision. Deleting means that a delete has begun, and has not finished.
	Objects  int  `json:"objects"`
	Deleting bool `json:"deleting,omitempty"`
	// Err is set, and the rest is empty, if its record cannot be read.
	Err error `json:"-"`
}

func revisionOf(r record.Revision) Revision {
	counts := r.Counts
	if counts == nil {
		counts = map[wait.Action]int{}
	}
	return Revision{Number: r.Number, Time: r.Time, User: r.User, Outcome: r.Outcome, Cause: r.Cause, RollbackTo: r.RollbackTo, Counts: counts}
}

// History returns a release's revisions, oldest first. Its error is ErrNotFound only if the server has said so.
func History(ctx context.Context, cfg *rest.Config, namespace, name string) (revisions []Revision, err error) {
	release := record.Name{Namespace: namespace, Name: name}
	if err := checkName(release); err != nil {
		return nil, err
	}
	conn, err := kube.Connect(cfg)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	index, err := retried(ctx, func() (record.Index, error) { return record.NewStore(conn, release).Load(ctx) })
	if err == nil && len(index.Revisions) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		return nil, fmt.Errorf("the release %s: %w", release, err)
	}
	for _, r := range index.Revisions {
		revisions = append(revisions, revisionOf(r))
	}
	return revisions, nil
}

// List returns the releases in a namespace, or in all if that is empty, ordered by namespace and name.
func List(ctx context.Context, cfg *rest.Config, namespace string) (releases []Summary, err error) {
	conn, err := kube.Connect(cfg)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	parents, err := retried(ctx, func() ([]*unstructured.Unstructured, error) {
		parents, _, err := conn.List(ctx, record.Secrets(namespace), kube.Filter{Labels: record.NameLabel + "," + record.IDLabel})
		return parents, err
	})
	if err != nil {
		return nil, fmt.Errorf("list the releases: %w", err)
	}
	for _, parent := range parents {
		summary := Summary{Name: parent.GetLabels()[record.NameLabel], Namespace: parent.GetNamespace(), Revision: revisionOf(record.Revision{})}
		if parent.GetName() != (record.Name{Name: summary.Name}).Parent() {
			continue // An operator has copied the Secret.
		}
		index, err := record.Read(parent)
		if newest := index.Last(nil); newest != nil {
			summary.Revision = revisionOf(*newest)
		}
		for _, o := range index.Objects {
			if !o.Left {
				summary.Objects++
			}
		}
		summary.Deleting, summary.Err = index.Deleting, err
		releases = append(releases, summary)
	}
	return releases, nil
}
