package server

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"pgregory.net/rapid"

	"github.com/upyet/upyet/fleet"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestSlugIsSafeInAPathAndKeepsNamesApart(t *testing.T) {
	name := rapid.OneOf(rapid.StringN(1, -1, -1), rapid.StringMatching(`[a/*.%: -]{1,4}`))
	rapid.Check(t, func(t *rapid.T) {
		a, b := name.Draw(t, "a"), name.Draw(t, "b")
		p, ok := parsePath("/clusters/" + slug(a) + "/api")
		if s := slug(a); !ok || p.cluster != s || url.PathEscape(s) != s || s == wildcard || s[0] == '.' || a != b && s == slug(b) {
			t.Fatalf("the slug of %q is %q, and that of %q is %q", a, s, b, slug(b))
		}
	})
}

func TestKubeconfigIsPrivateAndReplacesNobodyElses(t *testing.T) {
	s, err := Listen([]fleet.Member{{Name: "all"}, {Name: "admin@eu"}}, Options{})
	tc.Must(t, err)
	defer s.Close()
	path := filepath.Join(t.TempDir(), "fleet.yaml")
	tc.Must(t, os.WriteFile(path, nil, 0o644))
	removeFirst, err := WriteKubeconfig(s.Kubeconfig("first"), path)
	tc.Must(t, err)
	remove, err := WriteKubeconfig(s.Kubeconfig("second"), path)
	tc.Must(t, err)
	removeFirst()

	info, err := os.Stat(path)
	tc.Must(t, err)
	if info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("its mode is %s", info.Mode())
	}
	config, err := clientcmd.LoadFromFile(path)
	tc.Must(t, err)
	if got := slices.Sorted(maps.Keys(config.Contexts)); !slices.Equal(got, []string{"admin@eu", "all", "all-clusters"}) ||
		config.Clusters[config.CurrentContext].Server != s.URL()+"/clusters/*" || !strings.HasPrefix(s.URL(), "https://127.0.0.1:") {
		t.Errorf("it has %q, and the current context %s", got, config.CurrentContext)
	}
	remove()
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}

	for name, content := range map[string]string{
		"a kubeconfig":    "users: [{name: me, user: {token: mine}}]",
		"a malformed one": "clusters: [{name: prod",
		"a manifest":      "{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}}",
		"notes":           "buy milk",
	} {
		tc.Must(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := WriteKubeconfig(s.Kubeconfig(""), path)
		if now, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), path) || string(now) != content {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
