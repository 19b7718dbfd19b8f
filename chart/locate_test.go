package chart_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/upyet/upyet/chart"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// serveCharts serves two versions of a chart as a repository and as an OCI registry, to the user "ci" alone.
func serveCharts(t *testing.T) (host, index, archive string) {
	digest := func(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }
	files, index := map[string]string{"/v2/": "{}", "/v2/shop/tags/list": `{"name":"shop","tags":["1.0.0","2.0.0"]}`}, "apiVersion: v1\nentries:\n  shop:\n"
	for _, version := range []string{"1.0.0", "2.0.0"} {
		loaded, err := loader.Load(writeChart(t, "Chart.yaml", "{apiVersion: v2, name: shop, version: "+version+"}", "templates/a.yaml", tc.ConfigMap("v"+version)))
		tc.Must(t, err)
		archive, err = chartutil.Save(loaded, t.TempDir())
		tc.Must(t, err)
		data, err := os.ReadFile(archive)
		tc.Must(t, err)
		config := fmt.Sprintf(`{"apiVersion":"v2","name":"shop","version":%q}`, version)
		manifest := fmt.Sprintf(`{"schemaVersion":2,"config":{"mediaType":"application/vnd.cncf.helm.config.v1+json","digest":%q,"size":%d},`+
			`"layers":[{"mediaType":"application/vnd.cncf.helm.chart.content.v1.tar+gzip","digest":%q,"size":%d}]}`, digest(config), len(config), digest(string(data)), len(data))
		files["/"+filepath.Base(archive)], files["/v2/shop/blobs/"+digest(string(data))], files["/v2/shop/blobs/"+digest(config)] = string(data), string(data), config
		files["/v2/shop/manifests/"+version], files["/v2/shop/manifests/"+digest(manifest)] = manifest, manifest
		index += fmt.Sprintf("  - {apiVersion: v2, name: shop, version: %s, urls: [%s]}\n", version, filepath.Base(archive))
	}
	files["/index.yaml"] = index
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, found := files[r.URL.Path]
		switch user, password, _ := r.BasicAuth(); {
		case user != "ci" || password != "hunter2":
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
		case !found:
			http.NotFound(w, r)
		default:
			w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
			w.Header().Set("Content-Length", strconv.Itoa(len(text)))
			w.Header().Set("Docker-Content-Digest", digest(text))
			_, _ = w.Write([]byte(text))
		}
	}))
	t.Cleanup(server.Close)
	return strings.TrimPrefix(server.URL, "http://"), index, archive
}

func TestSourcesWithHelmsCredentials(t *testing.T) {
	host, index, archive := serveCharts(t)
	home := writeChart(t,
		"repositories.yaml", "repositories: [{name: ours, url: 'http://"+host+"', username: ci, password: hunter2}]", "repository/ours-index.yaml", index,
		"registry/config.json", fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, host, base64.StdEncoding.EncodeToString([]byte("ci:hunter2"))))
	shared(t) // It may need the real caches.
	for _, variable := range []string{"HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME", "DOCKER_CONFIG"} {
		t.Setenv(variable, home)
	}
	for _, c := range []struct {
		in   chart.Input
		want string
	}{
		{chart.Input{Chart: archive}, "v2.0.0"},
		{chart.Input{Chart: "http://ci:hunter2@" + host + "/shop-1.0.0.tgz"}, "v1.0.0"},
		{chart.Input{Chart: "ours/shop"}, "v2.0.0"},
		{chart.Input{Chart: "ours/shop", Version: "~1"}, "v1.0.0"},
		{chart.Input{Chart: "shop", Repo: "http://ci:hunter2@" + host, Version: "1.0.0"}, "v1.0.0"},
		{chart.Input{Chart: "oci://" + host + "/shop", PlainHTTP: true}, "v2.0.0"},
		{chart.Input{Chart: "oci://" + host + "/shop", PlainHTTP: true, Version: "1.0.0"}, "v1.0.0"},
	} {
		if rendered, err := render(t, c.in); err != nil || rendered.Objects[0].GetName() != c.want {
			t.Errorf("%+v: got %v and %v", c.in, rendered.Objects, err)
		}
	}
	for _, in := range []chart.Input{
		{Chart: "http://ci:hunter2@" + host + "/absent.tgz?token=hunter2"}, {Chart: "absent", Repo: "http://ci:hunter2@" + host},
		{Chart: "ours/shop", Version: "3"}, {Chart: archive, Values: []string{"http://ci:hunter2@" + host + "/absent.yaml"}},
	} {
		if _, err := render(t, in); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %v", in, err)
		}
	}
}
