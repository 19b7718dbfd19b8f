package wait

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/status/observer"
)

// addTargets resolves the targets' types to kinds, and passes them to the observer. While
// discovery fails, each target has a fixed row that says why. Those remain if it gives up.
func (r *run) addTargets(ctx context.Context, targets []Target, mode observer.Mode) error {
	var types []apis.Type
	for _, t := range targets {
		if err := t.check(); err != nil {
			return err
		}
		types = append(types, t.types...)
	}
	if len(types) == 0 {
		r.observe(targets)
		return nil
	}
	if !r.rule.deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, r.rule.deadline)
		defer cancel()
	}

	resolver := resolver{elsewhere: r.opts.Elsewhere, awaitsInstall: mode != observer.Snapshot}
	var backoff kube.Backoff
	var failures kube.FailureTimer
	for first := true; ; first = false {
		found, discoveryErr := r.client.Find(ctx, types...)
		permanent := discoveryErr == nil || kube.Classify(discoveryErr).IsPermanent()
		if discoveryErr == nil {
			resolved, err := resolver.resolve(ctx, found, targets)
			if err != nil {
				return err
			}
			if resolved.discoveryErr == nil {
				r.observe(resolved.targets)
				return nil
			}
			discoveryErr = resolved.discoveryErr
		}
		// An earlier failure says more than the end of the context does.
		if first || ctx.Err() == nil {
			r.setUnresolved(targets, discoveryErr)
		}
		expired := failures.Expired(permanent) || mode != observer.Watch && time.Since(r.began) >= kube.StartupGrace
		if expired || !kube.Sleep(ctx, backoff.Next(discoveryErr), nil) {
			return nil
		}
	}
}

func (r *run) setUnresolved(targets []Target, err error) {
	for key, t := range targets {
		r.table.setFixed(observer.Status{
			ID: observer.ID{Key: key}, Identity: observer.Identity{Kind: t.typeName(), Namespace: t.namespace, Name: t.name},
			Result: observer.ErrorResult(err, false),
		})
	}
}

// observe passes resolved targets to the observer, in place of the rows of setUnresolved.
func (r *run) observe(targets []Target) {
	for key, t := range targets {
		r.table.remove(observer.ID{Key: key})
		switch {
		case t.name == "":
			r.observer.Set(key, observer.Selection{Kinds: t.kinds, Namespace: t.namespace, Selector: t.selector, Goal: r.opts.goal()})
		case len(t.kinds) > 0:
			r.observer.Set(key, observer.Object{Kind: t.kinds[0], Namespace: t.namespace, Name: t.name, Goal: r.opts.goal(), Manifest: t.manifest})
		}
		for i, unserved := range t.unserved {
			r.table.setFixed(observer.Status{
				ID: observer.ID{Key: key, Kind: len(t.kinds) + i}, Identity: observer.Identity{Kind: unserved.String(), Namespace: t.namespace, Name: t.name},
				Result: observer.MissingResult(health.Reason(apis.KindNotServed), "the cluster does not serve "+unserved.String()),
			})
		}
	}
}

// A resolver turns types, as people write them, into kinds.
type resolver struct {
	// elsewhere is Options.Elsewhere.
	elsewhere func(context.Context, apis.Type) apis.Found
	// awaitsInstall accepts a type that is not served yet, if it names its group.
	awaitsInstall bool
}

type resolution struct {
	targets []Target
	// discoveryErr is set if a type may be in a part of discovery that could not be read.
	discoveryErr error
}

// resolve takes discovery's answer for each type of each target, in order. Its error means that a target is unusable.
func (r resolver) resolve(ctx context.Context, found []apis.Found, targets []Target) (resolution, error) {
	var resolved resolution
	for _, target := range targets {
		target.kinds = slices.Clone(target.kinds)
		for _, t := range target.types {
			resources, discoveryErr := found[0].Resources, found[0].Err
			found = found[1:]
			awaited := t.Group != "" && (discoveryErr != nil || r.awaitsInstall)
			var other apis.Found
			if len(resources) == 0 && discoveryErr == nil && !awaited && r.elsewhere != nil {
				other = r.elsewhere(ctx, t)
				resources = other.Resources
			}
			switch {
			case len(resources) > 1 && target.name != "":
				return resolution{}, fmt.Errorf("%s is a category, so %s/%s names no one object; give its type", t, t, target.name)
			case len(resources) > 0:
				for _, resource := range resources {
					target.kinds = append(target.kinds, observer.KindOf(resource.GroupVersionKind()))
				}
			case awaited:
				target.kinds = append(target.kinds, observer.KindOf(schema.GroupVersionKind{Group: t.Group, Version: t.Version, Kind: t.Name}))
			case discoveryErr != nil:
				resolved.discoveryErr = discoveryErr
			case other.Err != nil:
				target.unserved = append(target.unserved, t)
			case !r.awaitsInstall:
				return resolution{}, fmt.Errorf("the cluster serves no type %q; check its spelling, and write an object as TYPE/NAME", t)
			default:
				return resolution{}, fmt.Errorf("the cluster serves no type %q; check its spelling, write an object as TYPE/NAME, "+
					"or add the type's group (%s.example.com) to wait for it to be installed", t, t.Name)
			}
		}
		resolved.targets = append(resolved.targets, target)
	}
	return resolved, nil
}
