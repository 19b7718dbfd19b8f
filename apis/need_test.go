package apis_test

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/upyet/upyet/apis"
)

// byName reads a kind's state from its name.
func byName(kind apis.Kind) (s apis.State) {
	_ = s.UnmarshalText([]byte(kind.Kind))
	return s
}

func TestNeedsCombineInThreeValuedLogic(t *testing.T) {
	yes, no, maybe := apis.Kind{Kind: "Present"}, apis.Kind{Kind: "Absent"}, apis.Kind{Kind: "Unknown"}
	for want, needs := range map[apis.State][]apis.Need{
		apis.Present: {yes, apis.All(), apis.All(yes, yes), apis.Any(no, yes), apis.Any(maybe, yes), apis.All(yes, apis.Any(maybe, yes))},
		apis.Absent:  {no, apis.Any(), apis.Any(no, no), apis.All(yes, no), apis.All(maybe, no), apis.Any(no, apis.All(maybe, no))},
		apis.Unknown: {maybe, apis.All(yes, maybe), apis.All(maybe, yes), apis.Any(no, maybe), apis.Any(maybe, no)},
	} {
		for _, need := range needs {
			if got := need.State(byName); got != want {
				t.Errorf("%s is %s, want %s", need, got, want)
			}
		}
	}
	if diff := cmp.Diff([]apis.Kind{yes, no}, apis.All(yes, apis.Any(no, yes)).Kinds()); diff != "" {
		t.Error(diff)
	}
}

func TestDefiniteStateHoldsWhateverTheUnknownKindsTurnOutToBe(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var build func(depth int) apis.Need
	build = func(depth int) apis.Need {
		if depth == 0 {
			return apis.Kind{Kind: apis.State(random.IntN(3)).String()}
		}
		parts := make([]apis.Need, 1+random.IntN(3))
		for i := range parts {
			parts[i] = build(random.IntN(depth))
		}
		return []func(...apis.Need) apis.Need{apis.All, apis.Any}[random.IntN(2)](parts...)
	}
	for range 2000 {
		need := build(3)
		assuming := func(guess apis.State) apis.State {
			return need.State(func(kind apis.Kind) apis.State {
				if s := byName(kind); s != apis.Unknown {
					return s
				}
				return guess
			})
		}
		want := assuming(apis.Present)
		if want != assuming(apis.Absent) {
			want = apis.Unknown
		}
		if got := need.State(byName); got != want {
			t.Fatalf("%s is %s, want %s", need, got, want)
		}
	}
}

func TestKindsAreReadAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"Pod": "Pod", "Pod/v1": "Pod/v1", "Deployment.apps/v1": "Deployment.apps/v1", "Keycloak.v1.edp.epam.com/v1": "Keycloak.v1.edp.epam.com/v1",
		"certificates.cert-manager.io": "certificates.cert-manager.io", "Route.Example.com/v2,v1beta1": "Route.example.com/v2,v1beta1",
		"Vault.azure.com/v1api20230701": "Vault.azure.com/v1api20230701",

		"": "", "/v1": "", "Pod/": "", "Pod/v1/": "", "Pod/../x": "", "Pod/v1,": "", "a b": "", "apps/v1/Deployment": "",
	} {
		if kind, err := apis.ParseKind(text); kind.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q returns %q and %v, want %q", text, kind, err, want)
		}
	}
}
