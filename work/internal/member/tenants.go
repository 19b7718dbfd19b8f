package member

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/status"
)

// tenants says which Works may have objects in a Namespace or of a CRD, as
// deleting either deletes those too. It errs towards too many.
type tenants struct {
	// loading lets one pass list the AppliedWorks, when the first needs them.
	loading sync.Mutex
	loaded  bool

	mu     sync.Mutex
	byWork map[string]sets.Set[api.Key]
}

func namespaceKey(name string) api.Key { return api.Key{Resource: "namespaces", Name: name} }

func definitionKey(name string) api.Key {
	return api.Key{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions", Name: name}
}

func holdersOf(r api.Record) []api.Key {
	return []api.Key{namespaceKey(r.Namespace), definitionKey(r.Resource + "." + r.Group)}
}

func (t *tenants) note(work string, records []api.Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byWork == nil {
		t.byWork = map[string]sets.Set[api.Key]{}
	}
	if t.byWork[work] == nil {
		t.byWork[work] = sets.New[api.Key]()
	}
	for _, r := range records {
		t.byWork[work].Insert(holdersOf(r)...)
	}
}

func (t *tenants) forget(work string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.byWork, work)
}

func (t *tenants) of(holder api.Key) (works []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for work, holders := range t.byWork {
		if holders.Has(holder) {
			works = append(works, work)
		}
	}
	slices.Sort(works)
	return works
}

func (t *tenants) load(ctx context.Context, conn *kube.Conn) error {
	t.loading.Lock()
	defer t.loading.Unlock()
	if t.loaded {
		return nil
	}
	objects, _, err := conn.List(ctx, ledgers(), kube.Filter{})
	if err != nil {
		return err
	}
	for _, obj := range objects {
		l, err := asLedger(obj)
		if err != nil {
			return err
		}
		t.note(l.Name, l.Status.Objects)
	}
	t.loaded = true
	return nil
}

// tenantOf says why an object may not be deleted yet, if a Work's object would go with it.
func (p *pass) tenantOf(ctx context.Context, holder api.Key) (why string, err error) {
	if holder != namespaceKey(holder.Name) && holder != definitionKey(holder.Name) {
		return "", nil
	}
	if err := p.tenants.load(ctx, p.Conn); err != nil {
		return "", err
	}
	for _, work := range p.tenants.of(holder) {
		l := p.ledger
		if work != l.Name {
			if l, err = p.readLedger(ctx, work); err != nil {
				return "", err
			}
		}
		if l == nil {
			continue
		}
		for _, r := range l.sorted() {
			if slices.Contains(holdersOf(r), holder) {
				return fmt.Sprintf("deleting it would delete %s, which the Work %s has", status.Name(r.Identifier), work), nil
			}
		}
	}
	return "", nil
}
