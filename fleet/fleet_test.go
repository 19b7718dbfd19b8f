package fleet_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/upyet/upyet/fleet"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestEachBoundsWhatStartsAndLetsNoSlowMemberBlockTheRest(t *testing.T) {
	for duration, want := range map[time.Duration][]time.Duration{
		time.Millisecond: {0, 0, time.Millisecond, time.Millisecond, 2 * time.Millisecond},
		time.Hour:        {0, 0, time.Second, time.Second, 2 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			started, starts := time.Now(), make([]time.Duration, len(want))
			fleet.Each(t.Context(), make([]fleet.Member, len(want)), 2, func(i int, _ fleet.Member) {
				starts[i] = time.Since(started)
				<-time.After(duration)
			})
			if !slices.Equal(starts, want) || time.Since(started) != want[len(want)-1]+duration {
				t.Errorf("calls of %s began at %v, and ended at %s", duration, starts, time.Since(started))
			}
		})
	}
}

func kubeconfig(names ...string) *clientcmdapi.Config {
	config := clientcmdapi.NewConfig()
	for _, name := range names {
		config.Clusters[name] = &clientcmdapi.Cluster{Server: "https://127.0.0.1:0/" + name}
		config.Contexts[name] = &clientcmdapi.Context{Cluster: name}
	}
	return config
}

func TestContexts(t *testing.T) {
	config := kubeconfig("prod-us", "prod-eu", "canary", "arn:aws:eks:eu-west-1:1:cluster/prod", "odd[1]")
	for patterns, want := range map[string]string{
		"prod-*":         "prod-eu prod-us",
		"prod-us prod-*": "prod-us prod-eu",
		"prod-?u canary": "prod-eu canary",
		"arn:*prod":      "arn:aws:eks:eu-west-1:1:cluster/prod",
		"odd[1]":         "odd[1]",
		"canary stage-*": `"stage-*" matches none of the kubeconfig's 5 contexts; list them with kubectl config get-contexts`,
		"prod":           `"prod" matches none of the kubeconfig's 5 contexts; list them with kubectl config get-contexts`,
		"prod-[":         `"prod-[" is neither a context nor a pattern; put a backslash before a [ that is part of a name`,
		"":               "no context is named",
	} {
		members, err := fleet.Contexts(config, strings.Fields(patterns), nil, nil)
		var got []string
		for _, m := range members {
			got = append(got, m.Name)
			if !strings.HasSuffix(m.Config.Host, m.Name) {
				t.Errorf("%s is at %s", m.Name, m.Config.Host)
			}
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %s", patterns, got, want)
		}
	}
}

func TestBrokenContextIsAMemberAndEachHasItsNamespace(t *testing.T) {
	config := kubeconfig("a", "b", "c")
	config.Contexts["a"].Namespace = "shop"
	delete(config.Clusters, "b")
	for override, want := range map[string][]string{"": {"shop", "default", "default"}, "other": {"other", "other", "other"}} {
		members, err := fleet.Contexts(config, []string{"*"}, &clientcmd.ConfigOverrides{Context: clientcmdapi.Context{Namespace: override}}, nil)
		tc.Must(t, err)
		for i, m := range members {
			if m.Namespace != want[i] || (m.Err != nil) != (m.Name == "b") || (m.Config == nil) != (m.Name == "b") {
				t.Errorf("with the namespace %q: %+v", override, m)
			}
		}
	}
}

func TestTwinsComparesClustersNotAddresses(t *testing.T) {
	t.Parallel()
	got := fleet.Twins(t.Context(), []fleet.Member{
		{Name: "a", Config: first(t).Config()},
		{Name: "b", Config: second(t).Config()},
		{Name: "forbidden", Config: second(t).User(t, "default")},
		{Name: "forbidden too", Config: second(t).User(t, "default")},
		{Name: "a by proxy", Config: first(t).Proxy(t).Config()},
	})
	if diff := cmp.Diff([][]string{{"a", "a by proxy"}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestKey(t *testing.T) {
	object := func(cluster, namespace string) *metav1.PartialObjectMetadata {
		return &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: "web", Namespace: namespace, Annotations: map[string]string{fleet.ClusterAnnotation: cluster}}}
	}
	for want, obj := range map[string]any{
		"eu|shop/web": object("eu", "shop"),
		"eu|web":      object("eu", ""),
		"us|gone":     cache.DeletedFinalStateUnknown{Key: "us|gone"},
		"":            object("", "shop"),
	} {
		if got, err := fleet.Key(obj); got != want || (err != nil) != (want == "") {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
}
