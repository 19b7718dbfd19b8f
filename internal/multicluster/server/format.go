package server

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/sanitize"
)

// A format is how objects are represented in a response.
type format int

const (
	metadataFormat format = iota
	tableFormat
	// bareTableFormat is a table without object metadata in its rows.
	bareTableFormat
)

func metaType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: metav1.SchemeGroupVersion.String(), Kind: kind}
}

func (f format) object(obj *metav1.PartialObjectMetadata) runtime.Object {
	if f == metadataFormat {
		return obj
	}
	return f.list([]*metav1.PartialObjectMetadata{obj}, metav1.ListMeta{ResourceVersion: obj.ResourceVersion})
}

func (f format) list(objects []*metav1.PartialObjectMetadata, meta metav1.ListMeta) runtime.Object {
	if f == metadataFormat {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metaType("PartialObjectMetadataList"), ListMeta: meta, Items: make([]metav1.PartialObjectMetadata, len(objects))}
		for i, obj := range objects {
			list.Items[i] = *obj
		}
		return list
	}
	table := &metav1.Table{TypeMeta: metaType("Table"), ListMeta: meta, Rows: make([]metav1.TableRow, len(objects)), ColumnDefinitions: []metav1.TableColumnDefinition{
		{Name: "Cluster", Type: "string", Description: "The member that holds the object."},
		{Name: "Name", Type: "string", Format: "name", Description: "The object's name."},
		{Name: "APIVersion", Type: "string", Description: "The version in which the member was asked."},
		{Name: "Age", Type: "string", Description: "The time since the object was created."},
	}}
	for i, obj := range objects {
		table.Rows[i].Cells = []any{
			sanitize.Line(obj.Annotations[fleet.ClusterAnnotation]), sanitize.Line(obj.Name), sanitize.Line(obj.Annotations[fleet.APIVersionAnnotation]),
			duration.HumanDuration(time.Since(obj.CreationTimestamp.Time)),
		}
		if f == tableFormat {
			table.Rows[i].Object.Object = obj
		}
	}
	return table
}

// bookmark returns the object of a bookmark event. With initialEnd, it marks the end of the initial events.
func (f format) bookmark(at revision, initialEnd bool) runtime.Object {
	if f != metadataFormat {
		return f.list(nil, metav1.ListMeta{ResourceVersion: at.String()})
	}
	obj := &metav1.PartialObjectMetadata{TypeMeta: metaType("PartialObjectMetadata"), ObjectMeta: metav1.ObjectMeta{ResourceVersion: at.String()}}
	if initialEnd {
		obj.Annotations = map[string]string{metav1.InitialEventsAnnotationKey: "true"}
	}
	return obj
}
