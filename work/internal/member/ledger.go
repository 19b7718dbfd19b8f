package member

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/work/internal/api"
)

// A ledger is an AppliedWork as it is stored, and the records that it is to hold.
type ledger struct {
	api.AppliedWork
	records map[api.Key]api.Record
}

// LedgerKind is AppliedWork, which the member has to serve.
func LedgerKind() apis.Kind {
	return apis.Kind{Group: api.Group, Kind: api.AppliedWorkKind, Versions: []string{api.Version}}
}

func ledgers() kube.Collection {
	return kube.Collection{Resource: api.GroupVersion().WithResource("appliedworks"), Kind: api.AppliedWorkKind}
}

func asLedger(obj *unstructured.Unstructured) (*ledger, error) {
	l := &ledger{records: map[api.Key]api.Record{}}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &l.AppliedWork) != nil {
		return nil, kube.ErrMalformed
	}
	for _, r := range l.Status.Objects {
		l.records[r.Key()] = r
	}
	return l, nil
}

func (l *ledger) find(key api.Key) api.Record { return l.records[key] }

func (l *ledger) reference() metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: api.GroupVersion().String(), Kind: api.AppliedWorkKind, Name: l.Name, UID: l.UID}
}

func (l *ledger) sorted() []api.Record {
	return slices.SortedFunc(maps.Values(l.records), func(a, b api.Record) int {
		return cmp.Or(a.Ordinal-b.Ordinal, strings.Compare(a.Group, b.Group), strings.Compare(a.Resource, b.Resource),
			strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	})
}

// readLedger gives nil if there is none.
func (c *Cluster) readLedger(ctx context.Context, name string) (*ledger, error) {
	obj, err := c.Conn.Find(ctx, ledgers(), name)
	if obj == nil {
		return nil, err
	}
	return asLedger(obj)
}

// openLedger creates the Work's AppliedWork if there is none.
func (p *pass) openLedger(ctx context.Context) (*ledger, *setback) {
	p.use(LedgerKind())
	switch answer := p.Kinds.Answer(ctx, LedgerKind()); answer.State {
	case apis.Unknown:
		return nil, unanswered(answer).retried(soon)
	case apis.Absent:
		return nil, delayed(health.Reason(answer.Reason), "the member does not serve AppliedWork; install the CRD that upyet agent manifests member prints").retried(soon)
	case apis.Present:
	}
	l, err := p.readLedger(ctx, p.work.Name)
	if err != nil {
		return nil, unread(err).about("read the AppliedWork")
	}
	if l == nil {
		if l, err = p.createLedger(ctx); err != nil {
			return nil, failure(err).about("create the AppliedWork")
		}
	}
	switch {
	case l.Spec.WorkNamespace != p.Hub.Namespace:
		return nil, refused(api.ManifestApplyFailed, ownedByOthers, fmt.Sprintf(
			"the AppliedWork %s belongs to a Work in %s; rename this Work, or check the agent's --member", l.Name, l.Spec.WorkNamespace)).retried(seldom)
	case l.DeletionTimestamp != nil:
		return nil, delayed(health.Deleting, "the AppliedWork is being deleted; it is made again once it has gone").retried(soon)
	}
	return l, nil
}

func (p *pass) createLedger(ctx context.Context) (*ledger, error) {
	record := api.AppliedWork{ObjectMeta: metav1.ObjectMeta{Name: p.work.Name}}
	record.Spec.WorkName, record.Spec.WorkNamespace = p.work.Name, p.work.Namespace
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&record)
	if err != nil {
		return nil, err
	}
	obj := &unstructured.Unstructured{Object: fields}
	obj.SetGroupVersionKind(api.GroupVersion().WithKind(api.AppliedWorkKind))
	written, err := p.Conn.Create(ctx, ledgers(), obj, kube.WriteOptions{})
	if err != nil {
		return nil, err
	}
	return asLedger(written.Object)
}

// recordIntents notes the objects that are about to become the Work's. Their
// UIDs are not known to be its own yet, so after a crash the owner reference decides.
func (p *pass) recordIntents(ctx context.Context, writes []*task) *setback {
	for _, t := range writes {
		r := api.Record{Identifier: t.ID}
		if t.plan.owners.ours {
			r.UID = t.plan.live.GetUID()
		}
		p.ledger.records[r.Key()] = r
	}
	return p.saveLedger(ctx)
}

// saveLedger writes nothing if nothing has changed, and fails if another writer has been at it.
func (p *pass) saveLedger(ctx context.Context) *setback {
	l := p.ledger
	records := api.Records{Objects: l.sorted()}
	if slices.Equal(records.Objects, l.Status.Objects) {
		return nil
	}
	p.tenants.note(l.Name, slices.Concat(l.Status.Objects, records.Objects))
	obj, err := p.Conn.JSONPatch(ctx, ledgers(), l.Name, api.Set(api.AtVersion(l.ResourceVersion), "/status", records).Bytes(), "status")
	if err != nil {
		return failure(err).retried(soon).about("write the AppliedWork")
	}
	l.ResourceVersion, l.Status = obj.GetResourceVersion(), records
	return nil
}
