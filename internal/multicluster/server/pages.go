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
	snapshotLife = 5 * time.Minute
)

// pages holds the snapshots of lists that come in several pages. They share their objects with the views.
type pages struct {
	mu   sync.Mutex
	kept []paged
}

type paged struct {
	snapshot
	id string
	// question is what was listed.
	question string
	until    time.Time
}

// A place is a continue token.
type place struct {
	id     string
	offset int
}

func (p place) String() string { return p.id + "-" + strconv.Itoa(p.offset) }

func (r *request) question() string {
	return fmt.Sprintf("%q", []string{r.cluster, r.groupResource().String(), r.namespace, r.name, r.labels.String(), r.fields.String()})
}

func (p *pages) keep(req *request, snap snapshot) (id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.forget(); len(p.kept) == maxSnapshots {
		p.kept = slices.Delete(p.kept, 0, 1)
	}
	id = rand.Text()
	p.kept = append(p.kept, paged{snap, id, req.question(), time.Now().Add(snapshotLife)})
	return id
}

func (p *pages) forget() {
	p.kept = slices.DeleteFunc(p.kept, func(k paged) bool { return time.Now().After(k.until) })
}

func (p *pages) find(req *request) (snapshot, place, *apierrors.StatusError) {
	id, number, _ := strings.Cut(req.token, "-")
	offset, err := strconv.Atoi(number)
	if err != nil || offset < 0 {
		return snapshot{}, place{}, apierrors.NewBadRequest("continue: this is not a token that upyet serve gives out")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.forget()
	i := slices.IndexFunc(p.kept, func(k paged) bool { return k.id == id })
	switch {
	case i < 0:
		return snapshot{}, place{}, apierrors.NewResourceExpired("the continue token is too old, or from another run of upyet serve; list again")
	case p.kept[i].question != req.question() || offset > len(p.kept[i].objects):
		return snapshot{}, place{}, apierrors.NewBadRequest("continue: this token belongs to another list")
	}
	return p.kept[i].snapshot, place{id, offset}, nil
}
