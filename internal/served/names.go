package served

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/upyet/upyet/apis"
)

// kinds answers for kinds as people write them.
func (a *asker) kinds(ctx context.Context, asked []apis.Kind) ([]Item, error) {
	kinds, unread, err := a.addGroups(ctx, asked)
	if err != nil || unread != nil {
		return unread, err
	}
	checked := false
	return a.follow(ctx, kinds, func(answers []Answer) error {
		if checked || !slices.ContainsFunc(answers, func(answer Answer) bool { return answer.Reason == apis.KindNotServed && mayBeGroup(answer.Kind) }) {
			return nil
		}
		checked = true
		return a.refuseGroups(ctx, kinds)
	})
}

// addGroups finds a name with no group as kubectl would. If discovery cannot
// be read, it gives the items of the report instead.
func (a *asker) addGroups(ctx context.Context, asked []apis.Kind) (kinds []apis.Kind, unread []Item, err error) {
	var types []apis.Type
	for _, kind := range asked {
		if kind.Group == "" {
			types = append(types, apis.Type{Name: kind.Kind})
		}
	}
	if len(types) == 0 {
		return asked, nil, nil
	}
	var found []apis.Found
	unread = a.insist(ctx, func() (items []Item, doubt error) {
		if found, doubt = a.client.Find(ctx, types...); doubt == nil {
			i := slices.IndexFunc(found, func(f apis.Found) bool { return f.Err != nil })
			if i < 0 {
				return nil, nil
			}
			doubt = found[i].Err
		}
		for _, kind := range asked {
			items = append(items, newItem(a.Cluster, kind, failure(doubt)))
		}
		return items, doubt
	})
	if unread != nil {
		return nil, unread, nil
	}

	for _, kind := range asked {
		if kind.Group != "" {
			kinds = append(kinds, kind)
			continue
		}
		resources := found[0].Resources
		found = found[1:]
		for _, r := range resources {
			kinds = append(kinds, apis.Kind{Group: r.Group, Kind: r.Kind, Versions: kind.Versions})
		}
		if len(resources) > 0 {
			continue
		}
		if err := a.refuseGroups(ctx, []apis.Kind{kind}); err != nil {
			return nil, nil, err
		}
		if a.Wait {
			return nil, nil, fmt.Errorf("the cluster serves no %q; check its spelling, or add its group (%s.example.com) to wait for it to be installed", kind.Kind, kind.Kind)
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil, nil
}

func mayBeGroup(kind apis.Kind) bool { return kind.Kind == strings.ToLower(kind.Kind) }

// refuseGroups catches cert-manager.io/v1, which would read as an absent kind of the group "io".
func (a *asker) refuseGroups(ctx context.Context, kinds []apis.Kind) error {
	entries, _ := a.client.List(ctx) // Without the list, the answers stand as they are.
	for _, kind := range kinds {
		name := apis.Kind{Group: kind.Group, Kind: kind.Kind}.String()
		isKind := slices.ContainsFunc(entries, func(e apis.Entry) bool {
			return e.Kind.Group == kind.Group && apis.Type{Name: kind.Kind}.Matches(e.Resource)
		})
		if i := slices.IndexFunc(entries, func(e apis.Entry) bool { return e.Kind.Group == name && e.Kind.Kind != "" }); i >= 0 && !isKind {
			return fmt.Errorf("%s is a group; name one of its kinds, such as %s", name, entries[i].Kind)
		}
	}
	return nil
}
