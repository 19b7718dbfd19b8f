package cluster

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
)

// A Workspace configures one workspace of the KCP mock.
type Workspace struct {
	// Phase is Ready if empty.
	Phase string
	// Refusal, if set, is the HTTP status with which every request to the workspace fails.
	Refusal int
}

// KCP mocks kcp's API. It lists the workspaces, which are keyed by path, and forwards every other
// request under /clusters/PATH to the one real server.
func KCP(workspaces map[string]Workspace) Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		under, ok := strings.CutPrefix(r.URL.Path, "/clusters/")
		path, rest, _ := strings.Cut(under, "/")
		switch workspace, known := workspaces[path]; {
		case !ok || !known:
			Status(http.StatusForbidden)(w, r, server)
		case workspace.Refusal != 0:
			Status(workspace.Refusal)(w, r, server)
		case rest == "apis/tenancy.kcp.io/v1alpha1/workspaces":
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(workspaceList(workspaces, path))
		default:
			r.URL.Path = "/" + rest
			server.ServeHTTP(w, r)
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
				"spec": object{"URL": "https://127.0.0.1:0/clusters/" + path}, "status": object{"phase": cmp.Or(workspace.Phase, "Ready")},
			})
		}
	}
	data, _ := json.Marshal(object{"apiVersion": apiVersion, "kind": "WorkspaceList", "metadata": object{"resourceVersion": "1"}, "items": items})
	return data
}
