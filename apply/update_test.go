package apply_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// The server answers an update that it cannot decode with the whole patched object.
func TestAnUpdateThatCannotBeDecodedQuotesNoData(t *testing.T) {
	s := newScenario(t)
	conn, err := kube.ConnectBounded(s.cfg, 1)
	tc.Must(t, err)
	defer conn.Close()
	// The emptied labels need an update. The annotation has words by which other errors are told apart.
	secret := func(labels, fields string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: s, labels: {%s}, annotations: {a: larger than max}}, stringData: {k: hunter2}, %s}", labels, fields)
	}
	s.Apply(t, s.ns, secret("a: b", ""))
	for fields, want := range map[string]string{"imutable: true": ".imutable: field not declared in schema", "immutable: maybe": "Secret.immutable of type bool"} {
		body := ssa.Body(tc.Parse(t, secret("", fields)), s.ns, false)
		col := kube.Collection{Resource: resourceOf(body), Kind: "Secret", Namespace: s.ns}
		_, err := ssa.Write(t.Context(), conn, col, body, ssa.Options{Manager: "test", Live: s.live(secret("", ""))})
		e := ssa.Explain(err)
		if all := fmt.Sprint(err, kube.Status(err), e); e.Class != ssa.Invalid || !strings.Contains(e.Message, want) || strings.Contains(all, "aHVudGVyMg") {
			t.Errorf("%s: got %s", fields, all)
		}
	}
}
