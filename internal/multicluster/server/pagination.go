package server

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const (
	maxSnapshots = 64
	snapshotTTL  = 5 * time.Minute
)

// A pageCache holds the snapshots of paginated lists. They share their objects with the views.
type pageCache struct {
	mu    sync.Mutex
	lists []pagedList
}

type pagedList struct {
	snapshot
	id string
	// query identifies what was listed.
	query   string
	expires time.Time
}

// A continueToken is a position in a paginated list.
type continueToken struct {
	id     string
	offset int
}

func (p continueToken) String() string { return p.id + "-" + strconv.Itoa(p.offset) }

func (r *request) query() string {
	return fmt.Sprintf("%q", []string{r.cluster, r.groupResource().String(), r.namespace, r.name, r.labels.String(), r.fields.String()})
}

func (p *pageCache) add(req *request, snap snapshot) (id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.expireLocked()
	if len(p.lists) == maxSnapshots {
		p.lists = slices.Delete(p.lists, 0, 1)
	}
	id = rand.Text()
	p.lists = append(p.lists, pagedList{snap, id, req.query(), time.Now().Add(snapshotTTL)})
	return id
}

func (p *pageCache) expireLocked() {
	p.lists = slices.DeleteFunc(p.lists, func(l pagedList) bool { return time.Now().After(l.expires) })
}

func (p *pageCache) find(req *request) (snapshot, continueToken, *apierrors.StatusError) {
	id, number, _ := strings.Cut(req.token, "-")
	offset, err := strconv.Atoi(number)
	if err != nil || offset < 0 {
		return snapshot{}, continueToken{}, apierrors.NewBadRequest("continue: this is not a token that upyet serve gives out")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.expireLocked()
	i := slices.IndexFunc(p.lists, func(l pagedList) bool { return l.id == id })
	switch {
	case i < 0:
		return snapshot{}, continueToken{}, apierrors.NewResourceExpired("the continue token is too old, or from another run of upyet serve; list again")
	case p.lists[i].query != req.query() || offset > len(p.lists[i].objects):
		return snapshot{}, continueToken{}, apierrors.NewBadRequest("continue: this token belongs to another list")
	}
	return p.lists[i].snapshot, continueToken{id, offset}, nil
}
