package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestRunLeavesNoGoroutine(t *testing.T) {
	c := first(t)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	r := &rig{t: t, path: "/api/v1/namespaces"}
	r.Server, r.stop = running(t, Options{}, fleet.Member{Name: "a", Config: c.Config()})
	r.get("/clusters/*/apis")
	r.events("")()
	r.stop()
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	r.a.add(t, "same")
	r.b.add(t, "same")
	all, inDefault := "/clusters/*"+r.path, "/clusters/*/apis/"+r.a.kind.Group+"/v1/namespaces/default/caches"
	for _, row := range []struct {
		method, path string
		headers      []string
		want         int
	}{
		{"GET", all, nil, 200},
		{"GET", all, []string{"Authorization", ""}, 401},
		{"GET", all, []string{"Authorization", "Bearer "}, 401},
		{"GET", all, []string{"Authorization", "Bearer " + r.token[1:]}, 401},
		{"GET", "/clusters/*/apis", []string{"Authorization", ""}, 401},
		{"GET", "/clusters/absent/version", []string{"Authorization", ""}, 401},
		{"GET", all, []string{"Impersonate-User", "someone"}, 403},
		{"POST", all, nil, 405},
		{"PUT", inDefault + "/same", nil, 405},
		{"PATCH", inDefault + "/same", nil, 405},
		{"DELETE", inDefault + "/same", nil, 405},
		{"GET", all, []string{"Accept", "application/json"}, 406},
		{"GET", all, []string{"Accept", "*/*"}, 406},
		{"GET", all + "?watch=true", []string{"Accept", ""}, 406},
		{"GET", all + "?includeObject=Object", []string{"Accept", asTable}, 406},
		{"GET", "/clusters/*/apis/" + r.a.kind.Group + "/v1/others", nil, 404},
		{"GET", "/clusters/*/apis/absent.example.com/v1/caches?watch=true", nil, 404},
		{"GET", "/clusters/*/apis/absent.example.com/v1", nil, 404},
		{"GET", "/clusters/*/api/v1/namespaces/default/nodes", nil, 404},
		{"GET", "/clusters/absent" + r.path, nil, 404},
		{"GET", r.path, nil, 404},
		{"GET", inDefault + "/absent", nil, 404},
		{"GET", inDefault + "/same/status", nil, 404},
		{"GET", "/clusters/*/api/v1/namespaces/a%2F..%2Fb/secrets", nil, 404},
		{"GET", inDefault + "/same", nil, 409},
		{"GET", strings.Replace(inDefault, "*", "a", 1) + "/same", nil, 200},
		{"GET", all + "?labelSelector=a+in", nil, 400},
		{"GET", all + "?fieldSelector=spec.size%3D1", nil, 400},
		{"GET", all + "?resourceVersion=x", nil, 400},
		{"GET", all + "?continue=x", nil, 400},
		{"GET", all + "?continue=x-1", nil, 410},
		{"GET", all + "?resourceVersion=7&resourceVersionMatch=Exact", nil, 410},
	} {
		code, _, body := r.open(row.method, row.path, row.headers...)
		data, err := io.ReadAll(body)
		tc.Must(t, err)
		if code != row.want || code != http.StatusOK && !strings.Contains(string(data), `"kind":"Status"`) {
			t.Errorf("%s %s %q: got %d, want %d: %s", row.method, row.path, row.headers, code, row.want, data)
		}
	}
	if writes := r.a.proxy.Requests(func(r tc.Request) bool { return r.Method != http.MethodGet }); len(writes) > 0 {
		t.Errorf("a member got %+v", writes)
	}
}

func TestSecretsDataIsNeverSent(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	namespace := r.a.Namespace(t)
	r.a.Apply(t, namespace, `{apiVersion: v1, kind: Secret, stringData: {password: hunter2}, metadata: {name: db, annotations: {
		kubectl.kubernetes.io/last-applied-configuration: '{"stringData":{"password":"hunter2"}}'}}}`)
	// Not even if a member ignores the request for metadata.
	r.a.proxy.Set(func(w http.ResponseWriter, req *http.Request, server http.Handler) {
		if strings.Contains(req.URL.Path, "secrets") {
			req.Header.Set("Accept", "application/json")
		}
		server.ServeHTTP(w, req)
	})
	for _, accept := range []string{asList, asTable, asList + ",application/json", "application/json," + asTable} {
		for _, tail := range []string{"", "/db", "?watch=true&timeoutSeconds=1"} {
			code, _, body := r.get("/clusters/*/api/v1/namespaces/"+namespace+"/secrets"+tail, "Accept", accept)
			if code != http.StatusOK || !strings.Contains(body, `"db"`) || strings.Contains(body, "password") {
				t.Errorf("%s as %s: %d %s", tail, accept, code, body)
			}
		}
	}
}

func TestListSelectsAndIsFresh(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	r.a.add(t, "same", "own")
	r.b.add(t, "same")
	tc.Must(t, factsOf(r.list(metav1.ListOptions{})).Diff(r.truth("")))

	// A list without a resource version does not rest on a watch, which may have gone silent.
	tc.Await(t, "a watch", func() bool { return r.a.proxy.Watches() > 0 })
	r.a.proxy.MuteStreams()
	namespace := r.a.Namespace(t)
	r.a.Apply(t, namespace, r.a.kind.Object("same"))
	tc.Must(t, factsOf(r.list(metav1.ListOptions{})).Diff(r.truth("")))

	elsewhere := r.a.Facts(t, "a", r.a.kind, namespace, "")
	tc.Must(t, factsOf(r.list(metav1.ListOptions{LabelSelector: "app notin (own)"})).Diff(r.truth("app=same")))
	tc.Must(t, factsOf(r.list(metav1.ListOptions{FieldSelector: "metadata.name=own"})).Diff(r.truth("app=own")))
	tc.Must(t, factsOf(r.list(metav1.ListOptions{FieldSelector: "metadata.namespace!=default"})).Diff(elsewhere))
	list, err := r.client("").Namespace(namespace).List(t.Context(), metav1.ListOptions{})
	tc.Must(t, errors.Join(err, factsOf(list).Diff(elsewhere)))
	for _, s := range []site{r.a, r.b} {
		list, err := r.client(s.name).List(t.Context(), metav1.ListOptions{})
		tc.Must(t, errors.Join(err, factsOf(list).Diff(s.truth(t, ""))))
	}
}

func TestPagesComeFromOneSnapshot(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	r.a.add(t, "a", "b", "c")
	r.b.add(t, "a", "b")
	truth := r.truth("")
	all := r.list(metav1.ListOptions{Limit: 2})
	if _, err := r.client("a").List(t.Context(), metav1.ListOptions{Continue: all.Continue}); !apierrors.IsBadRequest(err) {
		t.Errorf("the token of another list gives %v", err)
	}
	r.b.Delete(t, "default", r.b.kind.Object("b"))
	r.a.add(t, "d")
	r.list(metav1.ListOptions{})
	for page := all; page.Continue != ""; all.Items = append(all.Items, page.Items...) {
		if page = r.list(metav1.ListOptions{Limit: 2, Continue: page.Continue}); page.ResourceVersion != all.ResourceVersion || len(page.Items) > 2 {
			t.Fatalf("got %+v", page)
		}
	}
	if tc.Must(t, factsOf(all).Diff(truth)); len(all.Items) != len(truth) {
		t.Errorf("got %d items", len(all.Items))
	}
}

func TestTableHasAClusterColumn(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	r.b.add(t, "same")
	_, _, body := r.get("/clusters/*"+r.path, "Accept", asTable)
	var table metav1.Table
	tc.Must(t, json.Unmarshal([]byte(body), &table))
	if len(table.Rows) != 1 || table.ColumnDefinitions[0].Name != "Cluster" ||
		fmt.Sprint(table.Rows[0].Cells[:3]) != fmt.Sprint([]string{r.b.name, "same", r.b.kind.Group + "/v2"}) {
		t.Errorf("got %s", body)
	}
}

func TestDarkMemberFailsAListUnlessItIsPartial(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	r.a.add(t, "one")
	r.b.add(t, "two")
	r.list(metav1.ListOptions{})
	r.a.proxy.Refuse()
	for _, path := range []string{
		"/clusters/*" + r.path,
		"/clusters/*" + r.path + "?watch=true&sendInitialEvents=true",
		"/clusters/a" + r.path,
		// It is not known that no member serves this, or has that.
		"/clusters/*/apis/absent.example.com/v1/caches",
		"/clusters/*/apis/absent.example.com/v1",
		"/clusters/*/apis/" + r.a.kind.Group + "/v1/namespaces/default/caches/absent?partial=true",
	} {
		if code, _, body := r.get(path); code != http.StatusServiceUnavailable || !strings.Contains(body, "could not ask a: ") {
			t.Errorf("%s: %d %s", path, code, body)
		}
	}
	if _, err := r.client(r.b.name).List(t.Context(), metav1.ListOptions{}); err != nil {
		t.Errorf("the other member's own path: %v", err)
	}
	// What the dark member last had is kept, or an informer that lists again would take it for deleted.
	code, header, body := r.get("/clusters/*" + r.path + "?partial=true")
	if code != http.StatusOK || !strings.Contains(header.Get("Warning"), "could not ask a,") || !strings.Contains(body, `"one"`) || !strings.Contains(body, `"two"`) {
		t.Errorf("got %d %v %s", code, header, body)
	}

	r.start(Options{Partial: true})
	tc.Must(t, factsOf(r.list(metav1.ListOptions{})).Diff(r.b.truth(t, "")))
}

func TestDiscoveryDoesNotLeaveOutAMemberThatItHasNeverHeard(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	r.a.proxy.Refuse()
	for _, want := range []int{http.StatusServiceUnavailable, http.StatusOK} {
		for _, path := range []string{"/apis", "/apis/" + r.b.kind.Group, "/apis/" + r.b.kind.Group + "/v2"} {
			if code, header, body := r.get("/clusters/*" + path); code != want || !strings.Contains(header.Get("Warning"), "could not ask a,") {
				t.Errorf("%s: got %d, want %d: %v %s", path, code, want, header, body)
			}
		}
		r.start(Options{Partial: true})
	}
}

func TestSilenceIsWaitedOutOnlyOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	patient := r.a.proxy.Config()
	patient.Timeout = time.Hour
	r.Server, r.stop = running(t, Options{Partial: true}, fleet.Member{Name: "a", Config: patient})
	r.a.proxy.Refuse()
	r.list(metav1.ListOptions{})
	r.a.proxy.Set(tc.Hang())
	r.a.proxy.Accept()
	if code, header, body := r.get("/clusters/*/api/v1/namespaces"); code != http.StatusOK || !strings.Contains(header.Get("Warning"), "could not ask a,") {
		t.Errorf("got %d %v %s", code, header, body)
	}
}

func TestWildcardIsNoMember(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	q := fleet.Query{Types: []apis.Type{{Name: "namespaces"}}}
	if _, err := fleet.List(t.Context(), []fleet.Member{{Name: "all", Config: r.config("")}}, q, fleet.Options{}); err == nil || !strings.Contains(err.Error(), "wildcard") {
		t.Errorf("got %v", err)
	}
}

func TestDiscoveryIsTheUnionOfTheMembers(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	for context, want := range map[string][]string{"": {"v2", "v1"}, "a": {"v1"}, r.b.name: {"v2"}} {
		// Discovery does not wait long for a member, and this machine may be busy.
		tc.Eventually(t, func() error {
			_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(r.config(context)).ServerGroupsAndResources()
			var got []string
			for _, list := range lists {
				if version, ok := strings.CutPrefix(list.GroupVersion, r.a.kind.Group+"/"); ok && fmt.Sprint(list.APIResources[0].Verbs) == "[get list watch]" {
					got = append(got, version)
				}
			}
			if err == nil && !slices.Equal(got, want) {
				err = fmt.Errorf("%q has %q, want %q", context, got, want)
			}
			return err
		})
	}
}

func TestViewsAreBounded(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{limits: limits{views: 1}})
	if code, _, body := r.get("/clusters/*/api/v1/namespaces"); code != http.StatusOK {
		t.Errorf("got %d %s", code, body)
	}
	r.events("") // The idle view makes room.
	if code, _, body := r.get("/clusters/*/api/v1/namespaces"); code != http.StatusTooManyRequests {
		t.Errorf("got %d %s", code, body)
	}
}
