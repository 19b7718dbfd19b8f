package wait

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
)

// addTargets turns types as people write them into kinds, and starts following.
func (w *waiter) addTargets(ctx context.Context, client *apis.Client, targets []Target) error {
	var types []apis.Type
	for _, t := range targets {
		if err := t.check(); err != nil {
			return err
		}
		types = append(types, t.types...)
	}
	if len(types) == 0 {
		for _, t := range targets {
			w.addTarget(t)
		}
		return nil
	}
	if !w.deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, w.deadline)
		defer cancel()
	}

	// Until discovery answers, all that can be said of each target is why it does not.
	standIns := make([]*entry, len(targets))
	var backoff kube.Backoff
	var futile kube.FailureTimer
	for {
		found, unread := client.Find(ctx, types...)
		var resolved []Target
		doubt := unread
		if unread == nil {
			var err error
			if resolved, doubt, err = w.resolve(ctx, found, targets); err != nil {
				return err
			}
		}
		if doubt == nil {
			for _, e := range standIns {
				w.hide(e)
			}
			for _, t := range resolved {
				w.addTarget(t)
			}
			return nil
		}
		for i, t := range targets {
			if standIns[i] != nil && ctx.Err() != nil {
				continue // The earlier failure says more than the end of the wait does.
			}
			if standIns[i] == nil {
				standIns[i] = &entry{held: true, base: Item{Kind: t.typeName(), Namespace: t.namespace, Name: t.name}}
				w.roots = append(w.roots, standIns[i])
			}
			w.publish(standIns[i], unreadable(doubt, false))
		}
		outlasted := futile.Expired(unread == nil || kube.Classify(unread).IsPermanent())
		if outlasted || w.opts.Once && time.Since(w.began) >= kube.StartupGrace || !kube.Sleep(ctx, backoff.Next(doubt), nil) {
			return nil
		}
	}
}

// resolve gives a doubt if a type may be in a part of discovery that could not be read.
func (w *waiter) resolve(ctx context.Context, found []apis.Found, targets []Target) (resolved []Target, doubt, err error) {
	for _, target := range targets {
		target.kinds = slices.Clone(target.kinds)
		for _, t := range target.types {
			resources, unread := found[0].Resources, found[0].Err
			found = found[1:]
			awaited := t.Group != "" && (unread != nil || !w.plan.singleLook)
			var other apis.Found
			if len(resources) == 0 && unread == nil && !awaited && w.opts.Elsewhere != nil {
				other = w.opts.Elsewhere(ctx, t)
				resources = other.Resources
			}
			switch {
			case len(resources) > 1 && target.name != "":
				return nil, nil, fmt.Errorf("%s is a category, so %s/%s names no one object; give its type", t, t, target.name)
			case len(resources) > 0:
				for _, r := range resources {
					target.kinds = append(target.kinds, kindOf(r.GroupVersionKind()))
				}
			case awaited:
				target.kinds = append(target.kinds, kindOf(schema.GroupVersionKind{Group: t.Group, Version: t.Version, Kind: t.Name}))
			case unread != nil:
				doubt = unread
			case other.Err != nil:
				target.unserved = append(target.unserved, t)
			case w.plan.singleLook:
				return nil, nil, fmt.Errorf("the cluster serves no type %q; check its spelling, and write an object as TYPE/NAME", t)
			default:
				return nil, nil, fmt.Errorf("the cluster serves no type %q; check its spelling, write an object as TYPE/NAME, "+
					"or add the type's group (%s.example.com) to wait for it to be installed", t, t.Name)
			}
		}
		resolved = append(resolved, target)
	}
	return resolved, doubt, nil
}

func (t Target) typeName() string {
	if len(t.types) > 0 {
		return t.types[0].String()
	}
	return t.kinds[0].Kind
}
