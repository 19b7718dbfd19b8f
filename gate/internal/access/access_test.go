package access

import (
	"testing"

	"github.com/upyet/upyet/apis"
)

func TestCombine(t *testing.T) {
	states := map[string]State{"Unknown": Unknown, "Usable": Usable, "Absent": Absent, "Terminating": Terminating, "Forbidden": Forbidden}
	kind := func(name string) apis.Kind { return apis.Kind{Kind: name} }
	unknown, usable, absent, terminating, forbidden := kind("Unknown"), kind("Usable"), kind("Absent"), kind("Terminating"), kind("Forbidden")
	for _, c := range []struct {
		need apis.Need
		want Answer
	}{
		{usable, Answer{Usable, "Usable", "Usable"}},
		{apis.All(usable, unknown), Answer{Unknown, "Unknown", "Unknown"}},
		{apis.All(unknown, forbidden), Answer{Forbidden, "Forbidden", "Forbidden"}},
		{apis.All(forbidden, terminating), Answer{Terminating, "Terminating", "Terminating"}},
		{apis.All(forbidden, absent), Answer{Absent, "Absent", "Absent"}},
		{apis.Any(absent, forbidden), Answer{Forbidden, "Forbidden", "Absent; Forbidden"}},
		{apis.Any(absent, unknown), Answer{Unknown, "Unknown", "Absent; Unknown"}},
		{apis.Any(unknown, forbidden, usable), Answer{Usable, "Usable", "Usable"}},
		{apis.All(apis.Any(absent, usable), forbidden), Answer{Forbidden, "Forbidden", "Absent; Forbidden"}},
	} {
		var answers []Answer
		for _, k := range c.need.Kinds() {
			answers = append(answers, Answer{states[k.Kind], apis.Reason(k.Kind), k.Kind})
		}
		if got := Combine(c.need, answers); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.need, got, c.want)
		}
	}
}
