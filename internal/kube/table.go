package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Rows reads the collection, or the named object, as kubectl get does. For each object it returns
// a Table with one row and that object's metadata. A server that has no such form gives none.
func (c *Conn) Rows(ctx context.Context, col Collection, name string) ([]*unstructured.Unstructured, error) {
	req := c.read(col, Filter{}, "").SetHeader("Accept", jsonType+";as=Table;g=meta.k8s.io;v=v1,"+jsonType)
	if name != "" {
		req.Name(name)
	}
	table, err := fetch[struct {
		Columns []any            `json:"columnDefinitions"`
		Rows    []map[string]any `json:"rows"`
	}](ctx, c, req)
	if ObjectNotFound(err, name) {
		return nil, nil
	}
	rows := make([]*unstructured.Unstructured, len(table.Rows))
	for i, row := range table.Rows {
		metadata, _, _ := unstructured.NestedFieldNoCopy(row, "object", "metadata")
		delete(row, "object")
		rows[i] = col.unstructured(map[string]any{"metadata": metadata, "columnDefinitions": table.Columns, "rows": []any{row}})
	}
	return rows, err
}
