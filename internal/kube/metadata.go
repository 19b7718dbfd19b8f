package kube

import (
	"context"
	"encoding/json"
	"math"
	"time"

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

// ListMetadata is List for metadata alone, without managedFields.
func (c *Conn) ListMetadata(ctx context.Context, col Collection, f Filter) (objects []*metav1.PartialObjectMetadata, version string, err error) {
	col.MetadataOnly = true
	objects, end, err := list(ctx, c, col, f, math.MaxInt, metadata.object)
	return objects, end.ResourceVersion, err
}

// FollowMetadata hands over each change after version, and renews the watch
// until that fails. It gives the version that it got to.
func (c *Conn) FollowMetadata(ctx context.Context, col Collection, f Filter, version string, handle func(watch.EventType, *metav1.PartialObjectMetadata)) (string, error) {
	col.MetadataOnly = true
	for {
		span, began := jittered(shortWatch), time.Now()
		err := follow(ctx, c, col, f, version, span, span, func(event watch.EventType, m metadata) bool {
			if version = m.Metadata.ResourceVersion; event != watch.Bookmark {
				handle(event, m.object())
			}
			return true
		})
		if err != nil {
			return version, err
		}
		if time.Since(began) < span {
			return version, ErrEndedEarly
		}
	}
}
