package kube

import (
	"context"
	"encoding/json"
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// metadata is all that is decoded of an object, even where a server sends the whole of it.
type metadata struct {
	Metadata struct {
		metav1.ObjectMeta
		// ManagedFields hides the embedded field, which is most of the size.
		ManagedFields json.RawMessage `json:"managedFields"`
	} `json:"metadata"`
}

func (m metadata) object() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: metav1.SchemeGroupVersion.String(), Kind: "PartialObjectMetadata"},
		ObjectMeta: m.Metadata.ObjectMeta,
	}
}

// ListMetadata is like List, but returns only metadata, without managedFields.
func (c *Conn) ListMetadata(ctx context.Context, col Collection, f Filter) (objects []*metav1.PartialObjectMetadata, resourceVersion string, err error) {
	col.MetadataOnly = true
	objects, listMeta, err := listAs(ctx, c, col, f, math.MaxInt, metadata.object)
	return objects, listMeta.ResourceVersion, err
}

// WatchMetadata is like Watch, but delivers only metadata, without managedFields.
func (c *Conn) WatchMetadata(ctx context.Context, col Collection, f Filter, opts WatchOptions, handle func(watch.EventType, *metav1.PartialObjectMetadata) bool) error {
	col.MetadataOnly = true
	return watchAs(ctx, c, col, f, opts, metadata.object, handle)
}
