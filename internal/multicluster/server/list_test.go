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
	f := &fixture{t: t, path: "/api/v1/namespaces"}
	f.Server, f.stop = startServer(t, Options{}, fleet.Member{Name: "a", Config: c.Config()})
	f.get("/clusters/*/apis")
	f.events("")()
	f.stop()
}

func TestRejectedRequests(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	f.a.Add(t, "same")
	f.b.Add(t, "same")
	all, inDefault := "/clusters/*"+f.path, "/clusters/*/apis/"+f.a.CRD.Group+"/v1/namespaces/default/caches"
	for _, row := range []struct {
		method, path string
		headers      []string
		want         int
	}{
		{"GET", all, nil, 200},
		{"GET", all, []string{"Authorization", ""}, 401},
		{"GET", all, []string{"Authorization", "Bearer "}, 401},
		{"GET", all, []string{"Authorization", "Bearer " + f.token[1:]}, 401},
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
		{"GET", "/clusters/*/apis/" + f.a.CRD.Group + "/v1/others", nil, 404},
		{"GET", "/clusters/*/apis/absent.example.com/v1/caches?watch=true", nil, 404},
		{"GET", "/clusters/*/apis/absent.example.com/v1", nil, 404},
		{"GET", "/clusters/*/api/v1/namespaces/default/nodes", nil, 404},
		{"GET", "/clusters/absent" + f.path, nil, 404},
		{"GET", f.path, nil, 404},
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
		code, _, body := f.open(row.method, row.path, row.headers...)
		data, err := io.ReadAll(body)
		tc.Must(t, err)
		if code != row.want || code != http.StatusOK && !strings.Contains(string(data), `"kind":"Status"`) {
			t.Errorf("%s %s %q: got %d, want %d: %s", row.method, row.path, row.headers, code, row.want, data)
		}
	}
	if writes := f.a.Proxy.Requests(func(r tc.Request) bool { return r.Method != http.MethodGet }); len(writes) > 0 {
		t.Errorf("a member got %+v", writes)
	}
}

func TestSecretsDataIsNeverSent(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	namespace := f.a.Namespace(t)
	f.a.Apply(t, namespace, `{apiVersion: v1, kind: Secret, stringData: {password: hunter2}, metadata: {name: db, annotations: {
		kubectl.kubernetes.io/last-applied-configuration: '{"stringData":{"password":"hunter2"}}'}}}`)
	// Not even if a member ignores the request for metadata.
	f.a.Proxy.Set(func(w http.ResponseWriter, req *http.Request, server http.Handler) {
		if strings.Contains(req.URL.Path, "secrets") {
			req.Header.Set("Accept", "application/json")
		}
		server.ServeHTTP(w, req)
	})
	for _, accept := range []string{asList, asTable, asList + ",application/json", "application/json," + asTable} {
		for _, tail := range []string{"", "/db", "?watch=true&timeoutSeconds=1"} {
			code, _, body := f.get("/clusters/*/api/v1/namespaces/"+namespace+"/secrets"+tail, "Accept", accept)
			if code != http.StatusOK || !strings.Contains(body, `"db"`) || strings.Contains(body, "password") {
				t.Errorf("%s as %s: %d %s", tail, accept, code, body)
			}
		}
	}
}

func TestListSelectsAndIsFresh(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	f.a.Add(t, "same", "own")
	f.b.Add(t, "same")
	tc.Must(t, snapshotOf(f.list(metav1.ListOptions{})).Diff(f.objects("")))

	// A list without a resource version does not rely on a watch, which may have stalled.
	tc.Await(t, "a watch", func() bool { return f.a.Proxy.Watches() > 0 })
	f.a.Proxy.MuteStreams()
	namespace := f.a.Namespace(t)
	f.a.Apply(t, namespace, f.a.CRD.Object("same"))
	tc.Must(t, snapshotOf(f.list(metav1.ListOptions{})).Diff(f.objects("")))

	elsewhere := f.a.Snapshot(t, "a", f.a.CRD, namespace, "")
	tc.Must(t, snapshotOf(f.list(metav1.ListOptions{LabelSelector: "app notin (own)"})).Diff(f.objects("app=same")))
	tc.Must(t, snapshotOf(f.list(metav1.ListOptions{FieldSelector: "metadata.name=own"})).Diff(f.objects("app=own")))
	tc.Must(t, snapshotOf(f.list(metav1.ListOptions{FieldSelector: "metadata.namespace!=default"})).Diff(elsewhere))
	list, err := f.client("").Namespace(namespace).List(t.Context(), metav1.ListOptions{})
	tc.Must(t, errors.Join(err, snapshotOf(list).Diff(elsewhere)))
	for _, s := range []*tc.Member{f.a, f.b} {
		list, err := f.client(s.Name).List(t.Context(), metav1.ListOptions{})
		tc.Must(t, errors.Join(err, snapshotOf(list).Diff(s.Objects(t, ""))))
	}
}

func TestPagesComeFromOneSnapshot(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	f.a.Add(t, "a", "b", "c")
	f.b.Add(t, "a", "b")
	want := f.objects("")
	all := f.list(metav1.ListOptions{Limit: 2})
	if _, err := f.client("a").List(t.Context(), metav1.ListOptions{Continue: all.Continue}); !apierrors.IsBadRequest(err) {
		t.Errorf("the token of another list: got %v", err)
	}
	f.b.Delete(t, "default", f.b.CRD.Object("b"))
	f.a.Add(t, "d")
	f.list(metav1.ListOptions{})
	for page := all; page.Continue != ""; all.Items = append(all.Items, page.Items...) {
		page = f.list(metav1.ListOptions{Limit: 2, Continue: page.Continue})
		if page.ResourceVersion != all.ResourceVersion || len(page.Items) > 2 {
			t.Fatalf("got %+v", page)
		}
	}
	tc.Must(t, snapshotOf(all).Diff(want))
	if len(all.Items) != len(want) {
		t.Errorf("got %d items", len(all.Items))
	}
}

func TestTableHasAClusterColumn(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	f.b.Add(t, "same")
	_, _, body := f.get("/clusters/*"+f.path, "Accept", asTable)
	var table metav1.Table
	tc.Must(t, json.Unmarshal([]byte(body), &table))
	if len(table.Rows) != 1 || table.ColumnDefinitions[0].Name != "Cluster" ||
		fmt.Sprint(table.Rows[0].Cells[:3]) != fmt.Sprint([]string{f.b.Name, "same", f.b.CRD.Group + "/v2"}) {
		t.Errorf("got %s", body)
	}
}

func TestUnreachableMemberFailsAListUnlessItIsPartial(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	f.a.Add(t, "one")
	f.b.Add(t, "two")
	f.list(metav1.ListOptions{})
	f.a.Proxy.Refuse()
	for _, path := range []string{
		"/clusters/*" + f.path,
		"/clusters/*" + f.path + "?watch=true&sendInitialEvents=true",
		"/clusters/a" + f.path,
		// While a member is unreachable, it is not known that these do not exist.
		"/clusters/*/apis/absent.example.com/v1/caches",
		"/clusters/*/apis/absent.example.com/v1",
		"/clusters/*/apis/" + f.a.CRD.Group + "/v1/namespaces/default/caches/absent?partial=true",
	} {
		if code, _, body := f.get(path); code != http.StatusServiceUnavailable || !strings.Contains(body, "could not ask a: ") {
			t.Errorf("%s: %d %s", path, code, body)
		}
	}
	if _, err := f.client(f.b.Name).List(t.Context(), metav1.ListOptions{}); err != nil {
		t.Errorf("the other member's own path: %v", err)
	}
	// The unreachable member's last objects are kept, or an informer that relists would treat them as deleted.
	code, header, body := f.get("/clusters/*" + f.path + "?partial=true")
	if code != http.StatusOK || !strings.Contains(header.Get("Warning"), "could not ask a,") || !strings.Contains(body, `"one"`) || !strings.Contains(body, `"two"`) {
		t.Errorf("got %d %v %s", code, header, body)
	}

	f.start(Options{Partial: true})
	tc.Must(t, snapshotOf(f.list(metav1.ListOptions{})).Diff(f.b.Objects(t, "")))
}

func TestDiscoveryDoesNotLeaveOutAMemberThatHasNeverAnswered(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	f.a.Proxy.Refuse()
	for _, want := range []int{http.StatusServiceUnavailable, http.StatusOK} {
		for _, path := range []string{"/apis", "/apis/" + f.b.CRD.Group, "/apis/" + f.b.CRD.Group + "/v2"} {
			if code, header, body := f.get("/clusters/*" + path); code != want || !strings.Contains(header.Get("Warning"), "could not ask a,") {
				t.Errorf("%s: got %d, want %d: %v %s", path, code, want, header, body)
			}
		}
		f.start(Options{Partial: true})
	}
}

func TestUnreachableMemberIsWaitedForOnlyOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	longTimeout := f.a.Proxy.Config()
	longTimeout.Timeout = time.Hour
	f.Server, f.stop = startServer(t, Options{Partial: true}, fleet.Member{Name: "a", Config: longTimeout})
	f.a.Proxy.Refuse()
	f.list(metav1.ListOptions{})
	f.a.Proxy.Set(tc.Hang())
	f.a.Proxy.Accept()
	if code, header, body := f.get("/clusters/*/api/v1/namespaces"); code != http.StatusOK || !strings.Contains(header.Get("Warning"), "could not ask a,") {
		t.Errorf("got %d %v %s", code, header, body)
	}
}

func TestWildcardIsNoMember(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	q := fleet.Query{Types: []apis.Type{{Name: "namespaces"}}}
	if _, err := fleet.List(t.Context(), []fleet.Member{{Name: "all", Config: f.config("")}}, q, fleet.Options{}); err == nil || !strings.Contains(err.Error(), "wildcard") {
		t.Errorf("got %v", err)
	}
}

func TestDiscoveryIsTheUnionOfTheMembers(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	for context, want := range map[string][]string{"": {"v2", "v1"}, "a": {"v1"}, f.b.Name: {"v2"}} {
		// Discovery does not wait long for a member, and this machine may be busy.
		tc.Eventually(t, func() error {
			_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(f.config(context)).ServerGroupsAndResources()
			var got []string
			for _, list := range lists {
				if version, ok := strings.CutPrefix(list.GroupVersion, f.a.CRD.Group+"/"); ok && fmt.Sprint(list.APIResources[0].Verbs) == "[get list watch]" {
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
	f := newFixture(t, Options{limits: limits{views: 1}})
	if code, _, body := f.get("/clusters/*/api/v1/namespaces"); code != http.StatusOK {
		t.Errorf("got %d %s", code, body)
	}
	f.events("") // The idle view makes room.
	if code, _, body := f.get("/clusters/*/api/v1/namespaces"); code != http.StatusTooManyRequests {
		t.Errorf("got %d %s", code, body)
	}
}
