package cluster

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// boundLabel marks a CRD that stands for what an APIBinding brings.
const boundLabel = "mock.kcp.io/bound"

// A Workspace configures one workspace of the KCP mock.
type Workspace struct {
	// Phase is Ready if empty.
	Phase string
	// Refusal, if set, is the HTTP status with which every request to the workspace fails.
	Refusal int
}

// mockID returns the ID that the KCP mock gives to the logical cluster at a path.
func mockID(path string) string {
	if path == "root" {
		return path
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(path)))
}

// KCP mocks kcp's API. It lists the workspaces, which are keyed by path, and forwards other requests
// under /clusters/PATH and /clusters/ID to the one real server, so all workspaces have the same objects.
// An unknown path gets 403, as from kcp's front proxy; a lone shard answers 404.
//
// As in kcp, each object has its logical cluster's ID in kcp.io/cluster, there are no APIServices,
// discovery has an empty document for a version that is not served, and a bound kind shows no CRD.
func KCP(workspaces map[string]Workspace) Fault {
	paths := map[string]string{}
	for path := range workspaces {
		paths[path], paths[mockID(path)] = path, path
	}
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		under, ok := strings.CutPrefix(r.URL.Path, "/clusters/")
		name, rest, _ := strings.Cut(under, "/")
		path := paths[name]
		r.URL.Path = "/" + rest
		r.Header.Del("Accept-Encoding")
		switch workspace, known := workspaces[path]; {
		case !ok || !known:
			Status(http.StatusForbidden)(w, r, server)
		case workspace.Refusal != 0:
			Status(workspace.Refusal)(w, r, server)
		case rest == "apis/tenancy.kcp.io/v1alpha1/workspaces":
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(workspaceList(workspaces, path))
		case strings.HasPrefix(rest, "apis/apiregistration.k8s.io"):
			Status(http.StatusNotFound)(w, r, server)
		case strings.HasPrefix(rest, "apis/") && strings.Count(rest, "/") == 2:
			serveVersion(w, r, server)
		default:
			if rest == "apis/apiextensions.k8s.io/v1/customresourcedefinitions" {
				hideBound(r)
			}
			server.ServeHTTP(&annotating{ResponseWriter: w, id: mockID(path)}, r)
		}
	}
}

func workspaceList(workspaces map[string]Workspace, parent string) []byte {
	type object = map[string]any
	const apiVersion = "tenancy.kcp.io/v1alpha1"
	items := []object{}
	for path, workspace := range workspaces {
		if name, ok := strings.CutPrefix(path, parent+":"); ok && !strings.Contains(name, ":") {
			items = append(items, object{
				"apiVersion": apiVersion, "kind": "Workspace", "metadata": object{"name": name},
				"spec":   object{"cluster": mockID(path), "URL": "https://127.0.0.1:0/clusters/" + path},
				"status": object{"phase": cmp.Or(workspace.Phase, "Ready")},
			})
		}
	}
	data, _ := json.Marshal(object{"apiVersion": apiVersion, "kind": "WorkspaceList", "metadata": object{"resourceVersion": "1"}, "items": items})
	return data
}

// serveVersion answers for the discovery of a group version, which kcp never does with 404.
func serveVersion(w http.ResponseWriter, r *http.Request, server http.Handler) {
	response := httptest.NewRecorder()
	server.ServeHTTP(response, r)
	if response.Code == http.StatusNotFound {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": %q, "resources": []}`, strings.TrimPrefix(r.URL.Path, "/apis/"))
		return
	}
	maps.Copy(w.Header(), response.Header())
	w.WriteHeader(response.Code)
	_, _ = response.Body.WriteTo(w)
}

func hideBound(r *http.Request) {
	query := r.URL.Query()
	query.Set("labelSelector", strings.TrimPrefix(query.Get("labelSelector")+",!"+boundLabel, ","))
	r.URL.RawQuery = query.Encode()
}

// annotating sets kcp.io/cluster on the objects in a JSON response, of which the server writes one document to a line.
type annotating struct {
	http.ResponseWriter
	id      string
	pending []byte
}

func (a *annotating) WriteHeader(code int) {
	a.Header().Del("Content-Length")
	a.ResponseWriter.WriteHeader(code)
}

func (a *annotating) Write(p []byte) (int, error) {
	if !strings.HasPrefix(a.Header().Get("Content-Type"), "application/json") {
		return a.ResponseWriter.Write(p)
	}
	a.pending = append(a.pending, p...)
	end := bytes.LastIndexByte(a.pending, '\n') + 1
	for line := range bytes.Lines(a.pending[:end]) {
		if _, err := a.ResponseWriter.Write(a.annotate(line)); err != nil {
			return 0, err
		}
	}
	a.pending = a.pending[end:]
	return len(p), nil
}

func (a *annotating) Unwrap() http.ResponseWriter { return a.ResponseWriter }

// annotate takes an object, a list or a watch event.
func (a *annotating) annotate(line []byte) []byte {
	var document map[string]any
	if utiljson.Unmarshal(line, &document) != nil {
		return line
	}
	items, _ := document["items"].([]any)
	for _, item := range slices.Concat(items, []any{document, document["object"]}) {
		fields, _ := item.(map[string]any)
		if obj := (unstructured.Unstructured{Object: fields}); obj.GetUID() != "" {
			annotations := map[string]string{}
			maps.Copy(annotations, obj.GetAnnotations())
			annotations["kcp.io/cluster"] = a.id
			obj.SetAnnotations(annotations)
		}
	}
	data, _ := json.Marshal(document)
	return append(data, '\n')
}
