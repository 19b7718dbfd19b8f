package release

import (
	"cmp"
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release/internal/record"
)

// entryOf returns the entry for a manifest, which assumes that its kind has a namespace.
func (s *session) entryOf(obj manifest.Object, ordinal int) record.Object {
	gvk := obj.GroupVersionKind()
	return record.Object{Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind, Namespace: cmp.Or(obj.GetNamespace(), s.name.Namespace), Name: obj.GetName(), Ordinal: ordinal}
}

// isEntryOf reports whether a complete entry is for the manifest.
func (s *session) isEntryOf(o record.Object, obj manifest.Object) bool {
	other := s.entryOf(obj, 0)
	return o.Ref().Kind == other.Ref().Kind && o.Name == other.Name && (o.Namespace == "" || o.Namespace == other.Namespace)
}

// findLive completes the entry's resource and namespace, and reads its object. That is nil only if the server has said that it, or its kind, does not exist.
func (s *session) findLive(ctx context.Context, tracker *discovery.Tracker, o *record.Object, metadataOnly bool) (*unstructured.Unstructured, error) {
	began := time.Now()
	served, _ := discovery.Await(ctx, tracker.Tracker, apis.Kind{Group: o.Group, Kind: o.Kind}, time.Time{}, func(a discovery.Answer) bool {
		return a.State != apis.Unknown || a.Hopeless || time.Since(began) > kube.StartupGrace
	})
	if served.State == apis.Unknown {
		return nil, cmp.Or(served.Err, errors.New(served.Message))
	}
	if served.State == apis.Present {
		if o.Resource = served.Resource.Plural; !served.Resource.Namespaced {
			o.Namespace = ""
		}
	}
	if o.Resource == "" || o.Name == "" {
		return nil, nil //nolint:nilnil // As for kube.Conn.Find.
	}
	col := kube.Collection{Resource: served.Resource.GroupVersionResource(), Kind: o.Kind, Namespace: o.Namespace, MetadataOnly: metadataOnly}
	return retried(ctx, func() (*unstructured.Unstructured, error) { return s.conn.Find(ctx, col, o.Name) })
}
