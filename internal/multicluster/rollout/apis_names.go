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

// An argument is a kind as a person wrote it.
type argument struct {
	apis.Kind
	// loose is set for kubectl's shorter and longer spellings, which take all of discovery to read.
	loose *apis.Type
	found apis.Found
}

func newArgument(kind apis.Kind) *argument {
	arg := &argument{Kind: kind}
	// A CRD's group has a dot, so nothing that may be installed later is loose but for a version.
	t, err := apis.ParseType(apis.Kind{Group: kind.Group, Kind: kind.Kind}.String())
	if err == nil && (!strings.Contains(kind.Group, ".") || t.Version != "" && len(kind.Versions) == 0) {
		arg.loose = &t
	}
	return arg
}

// kinds gives the items for each kind that was asked about, in order.
func (a *asker) kinds(ctx context.Context, asked []apis.Kind) ([]APIItem, error) {
	args := make([]*argument, len(asked))
	for i, kind := range asked {
		args[i] = newArgument(kind)
	}
	a.find(ctx, args)

	var items []APIItem
	var kinds []apis.Kind
	var places []int
	for _, arg := range args {
		if result, settled := a.settle(ctx, arg); settled {
			items, a.Wait = append(items, newAPIItem(a.Cluster, arg.Kind, result)), false
			items[len(items)-1].Asked = arg.String()
			continue
		}
		meant, err := a.meaning(ctx, arg)
		if err != nil {
			return nil, err
		}
		for _, kind := range meant {
			places, items, kinds = append(places, len(items)), append(items, APIItem{}), append(kinds, kind)
		}
		if len(meant) == 1 {
			items[len(items)-1].Asked = arg.String()
		}
	}
	answered, err := a.follow(ctx, kinds)
	for i, item := range answered {
		item.Asked = items[places[i]].Asked
		items[places[i]] = item
	}
	return items, err
}

// find looks the loose arguments up, until none is in a part of discovery that cannot be read.
func (a *asker) find(ctx context.Context, args []*argument) {
	var loose []*argument
	var types []apis.Type
	for _, arg := range args {
		if arg.loose != nil {
			loose, types = append(loose, arg), append(types, *arg.loose)
		}
	}
	if len(loose) == 0 {
		return
	}
	tried := false
	a.insist(ctx, func() (items []APIItem, doubt error) {
		found, err := a.client.Find(ctx, types...)
		for i, arg := range loose {
			switch {
			case tried && ctx.Err() != nil: // The earlier answer says more than the end of the work does.
			case err != nil:
				arg.found = apis.Found{Err: err}
			default:
				arg.found = found[i]
			}
			if arg.found.Err != nil {
				items, doubt = append(items, newAPIItem(a.Cluster, arg.Kind, discovery.Failure(arg.found.Err))), arg.found.Err
			}
		}
		tried = true
		return items, doubt
	})
}

// settle gives the result of an argument that cannot be followed, as its meaning is in doubt.
func (a *asker) settle(ctx context.Context, arg *argument) (r apis.Result, settled bool) {
	if arg.found.Err != nil {
		return discovery.Failure(arg.found.Err), true
	}
	t := arg.loose
	if len(arg.found.Resources) > 0 || t == nil || t.Group != "" && t.Version == "" || !a.Wait || a.Elsewhere == nil {
		return r, false
	}
	other := a.Elsewhere(ctx, *t)
	arg.found.Resources = other.Resources
	return apis.Result{State: apis.Absent, Reason: apis.KindNotServed, Message: "the cluster does not serve " + arg.String()}, other.Err != nil
}

// meaning gives the kinds that an argument stands for: several if it is a category.
func (a *asker) meaning(ctx context.Context, arg *argument) (kinds []apis.Kind, err error) {
	t := arg.loose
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
		if err := a.refuseGroups(ctx, []apis.Kind{arg.Kind}); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("the cluster serves no %q; check its spelling, or add its group (%s.example.com) to wait for it to be installed", t.Name, t.Name)
	}
	return []apis.Kind{arg.Kind}, nil
}

// mayBeGroups catches cert-manager.io/v1, which reads as an absent kind of the group "io".
func mayBeGroups(answers []discovery.Answer) (kinds []apis.Kind) {
	for _, answer := range answers {
		if answer.Reason == apis.KindNotServed && answer.Kind.Kind == strings.ToLower(answer.Kind.Kind) {
			kinds = append(kinds, answer.Kind)
		}
	}
	return kinds
}

func (a *asker) refuseGroups(ctx context.Context, kinds []apis.Kind) error {
	for _, kind := range kinds {
		name := apis.Kind{Group: kind.Group, Kind: kind.Kind}.String()
		if group, err := kube.Document[metav1.APIGroup](ctx, a.conn, "/apis/"+name, ""); err == nil && group.Name == name {
			return fmt.Errorf("%s is a group; name one of its kinds as KIND.%s, or run upyet apis with no argument to list them", name, name)
		}
	}
	return nil
}
