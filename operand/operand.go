// Package operand tells a reconciler whether the objects that it manages are
// available, and why not. It reads them and their pods through a
// controller-runtime client, and judges them as upyet wait does.
//
// Start with [Checker.Check], and put [Report.Condition] in your status.
package operand

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/status/diagnose"
	"github.com/upyet/upyet/internal/status/observer"
	"github.com/upyet/upyet/route"
)

// Checker judges operands. Only Reader is required.
type Checker struct {
	// Reader is asked for unstructured objects, which a manager's client by default
	// reads from the server. So a verdict is not about the version before the caller's write.
	Reader client.Reader
	// Scheme gives the kinds of typed operands. The default knows those of Kubernetes itself.
	Scheme *runtime.Scheme
	// Gate says whether a custom kind has a status subresource. Without it, that
	// takes the right to get the kind's CRD.
	Gate gate.Interface
	// Rules are for kinds that the shipped rules and the conventions misjudge.
	Rules *health.Rules
	// Grace is as in health.Env.
	Grace time.Duration
	// Settle is how long a pod without a readiness probe must have been ready.
	// Zero is health.DefaultSettle, and a negative value is none.
	Settle time.Duration
}

// Check reads each operand by its kind, namespace and name, and judges it. It
// does not change the arguments. An operand that cannot be read is Unknown.
func (c Checker) Check(ctx context.Context, operands ...client.Object) Report {
	r := &reader{ctx: ctx, client: c.Reader, results: map[query]result{}}
	report := Report{Items: make([]Item, len(operands))}
	for i, operand := range operands {
		kind, err := apis.KindOf(operand, cmp.Or(c.Scheme, scheme.Scheme))
		if err != nil {
			report.Items[i] = Item{Verdict: health.Verdict{Reason: health.MalformedObject, Message: health.OneLine(err.Error())}}
			continue
		}
		report.Items[i] = Item{
			Kind: kind.Kind, Namespace: operand.GetNamespace(), Name: operand.GetName(),
			Verdict: withoutFlags(c.check(r, kind, client.ObjectKeyFromObject(operand))),
		}
	}
	report.RequeueAfter = requeueAfter(report.Items, time.Now())
	return report
}

func (c Checker) check(r *reader, kind apis.Kind, key client.ObjectKey) health.Verdict {
	if key.Name == "" {
		return health.Verdict{Reason: health.MalformedObject, Message: "it has no name"}
	}
	gvk := schema.GroupVersionKind{Group: kind.Group, Version: kind.Versions[0], Kind: kind.Kind}
	found, err := r.read(query{kind: gvk, namespace: key.Namespace, name: key.Name})
	switch {
	case meta.IsNoMatchError(err):
		return observer.MissingResult(health.Reason(apis.KindNotServed), "the cluster does not serve "+kind.String()).Verdict
	case err != nil && key.Namespace == "" && strings.Contains(err.Error(), "an empty namespace"):
		return health.Verdict{Reason: health.MalformedObject, Message: "it has no namespace"}
	case err != nil:
		return unknown("it", err)
	case len(found) == 0:
		return observer.NotFoundResult().Verdict
	case observer.JudgedByRoute(found[0], c.Rules):
		return route.Judge(found[0], routeSource{r}).Verdict
	}
	return c.judge(r, kind, found[0])
}

func (c Checker) judge(r *reader, kind apis.Kind, obj *unstructured.Unstructured) health.Verdict {
	related := &related{reader: r}
	env := health.Env{
		Now: time.Now(), Grace: c.Grace, Settle: health.Settle{Duration: cmp.Or(c.Settle, health.DefaultSettle)},
		Rules: c.Rules, Related: related,
	}
	decider := c.Rules.Method(obj.GroupVersionKind().GroupKind()).DecidedBy
	var definitionErr error
	if decider == health.Convention {
		var served apis.Result
		if c.Gate != nil {
			served = c.Gate.Result(kind)
		}
		definitionErr = related.readDefinition(&env, obj, served)
	}
	v := diagnose.Judge(obj, env)
	passes := v.State == health.Available || v.State == health.Untrackable
	switch {
	case passes && related.outage != nil:
		return unknown(related.outageOf, related.outage)
	case passes && related.podsErr != nil && decider == health.BuiltIn:
		// A workload's own status calls a pod available between two crashes.
		return unknown("its pods", related.podsErr)
	case v.Reason == health.NoStatus && definitionErr != nil:
		return unknown("its CRD, to learn whether it should have a status (Checker.Gate would tell)", definitionErr)
	}
	return v
}

// flagHint matches a clause that recommends a flag of the CLI.
var flagHint = regexp.MustCompile(`; [^;]* --(skip|rules|probe)\b[^;]*`)

func withoutFlags(v health.Verdict) health.Verdict {
	v.Message = flagHint.ReplaceAllString(v.Message, "")
	for i, warning := range v.Warnings {
		v.Warnings[i] = flagHint.ReplaceAllString(warning, "")
	}
	for i, cause := range v.Causes {
		v.Causes[i].Message = flagHint.ReplaceAllString(cause.Message, "")
	}
	return v
}
