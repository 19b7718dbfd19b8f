package fleet

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
)

const (
	maxWorkspaces = 10_000
	maxDepth      = 32
)

var (
	workspacePath = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?(:[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$`)
	clusterSuffix = regexp.MustCompile(`(/clusters/[^/]+)?/*$`)
)

// Workspaces returns the kcp workspace at path, such as root:org, and all workspaces below it.
// Members are named after their paths, and sorted by them. cfg may point at kcp itself or at any of
// its workspaces.
//
// A workspace that is not ready, or whose children cannot be listed, becomes a member with Err set.
// More than 10,000 workspaces or 32 levels are an error.
func Workspaces(ctx context.Context, cfg *rest.Config, path string) ([]Member, error) {
	switch {
	case cfg == nil:
		return nil, errors.New("find workspaces: no client configuration was given")
	case !workspacePath.MatchString(path):
		return nil, fmt.Errorf("%q is not the path of a workspace; write it like root or root:org:team", path)
	}
	var members []Member
	level := []Member{workspace(cfg, path)}
	for depth := 0; len(level) > 0; depth++ {
		if depth == maxDepth || len(members)+len(level) > maxWorkspaces {
			return nil, fmt.Errorf("%s holds more than %d workspaces or %d levels; start further down", path, maxWorkspaces, maxDepth)
		}
		below := make([][]Member, len(level))
		Each(ctx, level, 0, func(i int, m Member) {
			if m.Err == nil {
				below[i], level[i].Err = children(ctx, cfg, m)
			}
		})
		for i, m := range level {
			switch {
			case ctx.Err() != nil:
				return nil, fmt.Errorf("find workspaces: %w", ctx.Err())
			case !apierrors.IsNotFound(m.Err):
			case depth == 0:
				return nil, fmt.Errorf("the server has no workspaces at /clusters/%s; check the path, and that the context points at kcp", path)
			default:
				level[i].Err = nil // This type of workspace cannot have children.
			}
		}
		members, level = append(members, level...), slices.Concat(below...)
	}
	slices.SortFunc(members, func(a, b Member) int { return slices.Compare(strings.Split(a.Name, ":"), strings.Split(b.Name, ":")) })
	return members, nil
}

// workspace returns the member for a path. It ignores the Workspace's own URL, so that credentials
// are sent only to the server that they are meant for.
func workspace(cfg *rest.Config, path string) Member {
	cfg = rest.CopyConfig(cfg)
	cfg.Host = cfg.Host[:clusterSuffix.FindStringIndex(cfg.Host)[0]] + "/clusters/" + path
	return Member{Name: path, Config: cfg, Namespace: "default"}
}

func children(ctx context.Context, cfg *rest.Config, parent Member) ([]Member, error) {
	conn, err := discovery.Connect(parent.Config, nil)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	objects, err := listWorkspaces(ctx, conn)
	if err != nil {
		return nil, fmt.Errorf("its workspaces cannot be listed: %w", kube.Described{Err: err})
	}
	var members []Member
	for _, obj := range objects {
		path := parent.Name + ":" + obj.GetName()
		if !workspacePath.MatchString(path) {
			return nil, fmt.Errorf("it lists %q, which is not the name of a workspace", obj.GetName())
		}
		m := workspace(cfg, path)
		if phase, _, _ := unstructured.NestedString(obj.Object, "status", "phase"); phase != "Ready" && phase != "" {
			m.Err = fmt.Errorf("the workspace is %s, not Ready", phase)
		}
		members = append(members, m)
	}
	return members, nil
}

func listWorkspaces(ctx context.Context, conn *kube.Conn) ([]*unstructured.Unstructured, error) {
	col := kube.Collection{Resource: schema.GroupVersionResource{Group: "tenancy.kcp.io", Version: "v1alpha1", Resource: "workspaces"}, Kind: "Workspace"}
	var backoff kube.Backoff
	for started := time.Now(); ; {
		objects, _, err := conn.List(ctx, col, kube.Filter{})
		if err == nil || apierrors.IsNotFound(err) || kube.Classify(err).IsPermanent() ||
			time.Since(started) >= kube.StartupGrace || !kube.Sleep(ctx, backoff.Next(err), nil) {
			return objects, err
		}
	}
}
