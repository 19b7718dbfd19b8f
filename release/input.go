package release

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release/internal/record"
)

// input is the objects of one revision.
type input struct {
	// content has the objects and the hooks, and not the CRDs of a chart.
	objects, crds []manifest.Object
	hooks         []hook
	content       record.Content
	notes         string
	warnings      []string
	// hashes has that of each manifest.
	hashes map[*unstructured.Unstructured][sha256.Size]byte
}

// newInput gives a name to each object that has only a generateName, as the record has to name an object before it is created.
func newInput(objects []manifest.Object, release record.Name) (in input, err error) {
	const suffix, maxLength = 5, 63 // As the server does it.
	var manifests []*unstructured.Unstructured
	for _, obj := range objects {
		if obj.Unstructured == nil {
			return input{}, &manifest.Error{Source: obj.Source, Err: errors.New("an object is empty")}
		}
		if prefix := obj.GetGenerateName(); obj.GetName() == "" && prefix != "" && !object.IsHelmHook(obj) {
			obj.Unstructured = obj.DeepCopy()
			obj.SetName(prefix[:min(len(prefix), maxLength-suffix)] + rand.String(suffix))
		}
		if kind := obj.GetKind(); (kind == "Secret" || kind == "Lease") && (strings.HasPrefix(obj.GetName(), "upyet.release.") || strings.HasPrefix(obj.GetName(), "upyet.revision.")) {
			return input{}, &manifest.Error{Source: obj.Source, Err: errors.New(obj.String() + " has the name of a release's record or lock; leave it out")}
		}
		switch h, known := parseHook(obj); {
		case !object.IsHelmHook(obj):
			in.objects = append(in.objects, obj)
		case !known:
			in.warnings = append(in.warnings, fmt.Sprintf("%s: %s is a hook for an event that Helm does not know, and is left out", obj.Source, obj))
			continue
		case !slices.ContainsFunc(in.hooks, func(other hook) bool {
			return other.GetName() == h.GetName() && reflect.DeepEqual(other.Object.Object, obj.Object)
		}):
			in.hooks = append(in.hooks, h)
		}
		manifests = append(manifests, obj.Unstructured)
	}
	in.content, err = record.NewContent(manifests)
	if err != nil {
		return input{}, fmt.Errorf("the release %s: %w", release, err)
	}
	in.hashes = make(map[*unstructured.Unstructured][sha256.Size]byte, len(manifests))
	for i, obj := range manifests {
		in.hashes[obj] = in.content.Each[i]
	}
	return in, nil
}

// storedInput returns the input of a revision.
func (s *session) storedInput(r record.Revision) (in input, ok bool) {
	ok = s.tryRead(fmt.Sprint("read revision ", r.Number), func(ctx context.Context) error {
		stored, err := s.store.Get(ctx, r.Manifests)
		if err != nil {
			return err
		}
		objects := make([]manifest.Object, len(stored))
		for i, obj := range stored {
			objects[i] = manifest.Object{Unstructured: obj, Source: manifest.Source{File: fmt.Sprint("revision ", r.Number)}}
		}
		in, err = newInput(objects, s.name)
		return err
	})
	return in, ok
}
