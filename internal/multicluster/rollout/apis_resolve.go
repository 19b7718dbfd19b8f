package rollout

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
)

// An argument is a kind as the user wrote it.
type argument struct {
	apis.Kind
	// shorthand is set for kubectl's other spellings, such as short names, which need all of discovery to resolve.
	shorthand *apis.Type
	found     apis.Found
}

func newArgument(kind apis.Kind) *argument {
	arg := &argument{Kind: kind}
	// A CRD's group contains a dot, so a kind that may be installed later is a shorthand only if it may
	// include a version.
	t, err := apis.ParseType(apis.Kind{Group: kind.Group, Kind: kind.Kind}.String())
	if err == nil && (!strings.Contains(kind.Group, ".") || t.Version != "" && len(kind.Versions) == 0) {
		arg.shorthand = &t
	}
	return arg
}

// checkKinds returns the items for each requested kind, in order.
func (a *apiChecker) checkKinds(ctx context.Context, requested []apis.Kind) ([]APIItem, error) {
	args := make([]*argument, len(requested))
	for i, kind := range requested {
		args[i] = newArgument(kind)
	}
	a.resolveShorthands(ctx, args)

	var items []APIItem
	var kinds []apis.Kind
	var indexes []int
	for _, arg := range args {
		if result, ok := a.unresolved(ctx, arg); ok {
			item := newAPIItem(a.Cluster, arg.Kind, result)
			item.Argument = arg.String()
			items = append(items, item)
			a.Wait = false
			continue
		}
		resolved, err := a.kindsOf(ctx, arg)
		if err != nil {
			return nil, err
		}
		for _, kind := range resolved {
			kinds, indexes = append(kinds, kind), append(indexes, len(items))
			items = append(items, APIItem{})
		}
		if len(resolved) == 1 {
			items[len(items)-1].Argument = arg.String()
		}
	}
	tracked, err := a.track(ctx, kinds)
	for i, item := range tracked {
		item.Argument = items[indexes[i]].Argument
		items[indexes[i]] = item
	}
	return items, err
}

// resolveShorthands looks the shorthands up in discovery, and retries while one may be in a group
// that cannot be read.
func (a *apiChecker) resolveShorthands(ctx context.Context, args []*argument) {
	var shorthands []*argument
	var types []apis.Type
	for _, arg := range args {
		if arg.shorthand != nil {
			shorthands, types = append(shorthands, arg), append(types, *arg.shorthand)
		}
	}
	if len(shorthands) == 0 {
		return
	}
	tried := false
	a.retry(ctx, func() (items []APIItem, retryErr error) {
		found, err := a.client.Find(ctx, types...)
		for i, arg := range shorthands {
			switch {
			case tried && ctx.Err() != nil: // The earlier answer is more informative than a canceled context.
			case err != nil:
				arg.found = apis.Found{Err: err}
			default:
				arg.found = found[i]
			}
			if arg.found.Err != nil {
				items, retryErr = append(items, newAPIItem(a.Cluster, arg.Kind, discovery.Failure(arg.found.Err))), arg.found.Err
			}
		}
		tried = true
		return items, retryErr
	})
}

// unresolved returns the final result for an argument that cannot be tracked, because it is not
// known which kind it names. A shorthand that this cluster does not serve is first looked up on the
// other members.
func (a *apiChecker) unresolved(ctx context.Context, arg *argument) (r apis.Result, ok bool) {
	if arg.found.Err != nil {
		return discovery.Failure(arg.found.Err), true
	}
	t := arg.shorthand
	if len(arg.found.Resources) > 0 || t == nil || t.Group != "" && t.Version == "" || !a.Wait || a.Elsewhere == nil {
		return r, false
	}
	other := a.Elsewhere(ctx, *t)
	arg.found.Resources = other.Resources
	return apis.Result{State: apis.Absent, Reason: apis.KindNotServed, Message: "the cluster does not serve " + arg.String()}, other.Err != nil
}

// kindsOf returns the kinds that an argument names. A category names several.
func (a *apiChecker) kindsOf(ctx context.Context, arg *argument) (kinds []apis.Kind, err error) {
	t := arg.shorthand
	for _, r := range arg.found.Resources {
		kind := apis.Kind{Group: r.Group, Kind: r.Kind, Versions: arg.Versions}
		if t.Version != "" && r.Group != arg.Group {
			kind.Versions = []string{t.Version}
		}
		kinds = append(kinds, kind)
	}
	switch {
	case len(kinds) > 0:
		return kinds, nil
	case t == nil || !a.Wait:
	case t.Version != "":
		return nil, fmt.Errorf("the cluster does not serve %s, and its %s may be a version or a part of the group; to wait for it, write KIND.GROUP/VERSION", arg, t.Version)
	case t.Group == "":
		if err := a.rejectGroups(ctx, []apis.Kind{arg.Kind}); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("the cluster serves no %q; check its spelling, or add its group (%s.example.com) to wait for it to be installed", t.Name, t.Name)
	}
	return []apis.Kind{arg.Kind}, nil
}

// mayBeGroups returns the absent kinds that may be group names: cert-manager.io/v1 parses as a kind
// in the group "io".
func mayBeGroups(answers []discovery.Answer) (kinds []apis.Kind) {
	for _, answer := range answers {
		if answer.Reason == apis.KindNotServed && answer.Kind.Kind == strings.ToLower(answer.Kind.Kind) {
			kinds = append(kinds, answer.Kind)
		}
	}
	return kinds
}

// rejectGroups returns an error if one of the kinds is the name of a served group.
func (a *apiChecker) rejectGroups(ctx context.Context, kinds []apis.Kind) error {
	for _, kind := range kinds {
		name := apis.Kind{Group: kind.Group, Kind: kind.Kind}.String()
		if group, err := kube.Document[metav1.APIGroup](ctx, a.conn, "/apis/"+name, ""); err == nil && group.Name == name {
			return fmt.Errorf("%s is a group; name one of its kinds as KIND.%s, or run upyet apis with no argument to list them", name, name)
		}
	}
	return nil
}
