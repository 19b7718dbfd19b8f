package apis

import (
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/internal/kube"
)

// at answers for one kind. Named versions are asked alongside the group's
// list of versions, so that the common case takes one round trip.
func (l *look) at(kind Kind) Result {
	if problem := misspelled(kind); problem != "" {
		return Result{Reason: BadRequest, Message: problem, Err: apierrors.NewBadRequest(problem)}
	}
	for _, version := range kind.Versions {
		l.version(schema.GroupVersion{Group: kind.Group, Version: version})
	}
	group := l.group(kind.Group).get()
	versions := slices.Clone(kind.Versions)
	for _, version := range group.value {
		if !slices.Contains(versions, version) {
			versions = append(versions, version)
			l.version(schema.GroupVersion{Group: kind.Group, Version: version})
		}
	}
	findings := make([]finding, len(versions))
	for i, version := range versions {
		listed := l.version(schema.GroupVersion{Group: kind.Group, Version: version}).get()
		findings[i] = finding{version: version, err: listed.err}
		findings[i].resource, findings[i].listed = lookUp(listed.value, kind.Kind)
	}
	return decide(kind, findings, group.err)
}

// A finding is what one version of a group says about a kind.
type finding struct {
	version  string
	resource Resource
	listed   bool
	err      error
}

// decide takes the findings for the kind's own versions first, then the group's others.
func decide(kind Kind, findings []finding, groupErr error) Result {
	var served []string
	for _, f := range findings {
		if f.listed {
			served = append(served, f.version)
		}
	}
	named := len(kind.Versions) > 0
	incomplete := groupErr != nil || slices.ContainsFunc(findings, func(f finding) bool { return f.err != nil })
	var doubt error
	if named {
		findings = findings[:len(kind.Versions)]
	} else {
		doubt = groupErr
	}
	for _, f := range findings {
		if f.listed {
			return present(f.resource, served)
		}
		if f.err != nil && doubt == nil {
			doubt = f.err
		}
		if doubt != nil && named {
			break // A better version may be served, so a worse one is no answer.
		}
	}

	name := Kind{Group: kind.Group, Kind: kind.Kind}
	var result Result
	switch {
	case doubt != nil:
		result = unknown(doubt)
	case len(served) > 0:
		result = Result{State: Absent, Reason: VersionNotServed, Message: fmt.Sprintf(
			"%s is served as %s, not %s", name, strings.Join(served, ", "), strings.Join(kind.Versions, " or "))}
	default:
		if incomplete {
			name = kind // Nothing is known of its other versions.
		}
		result = Result{State: Absent, Reason: KindNotServed, Message: fmt.Sprintf("the cluster does not serve %s", name)}
	}
	result.Versions = served
	return result
}

func present(r Resource, versions []string) Result {
	return Result{State: Present, Reason: Served, Message: "served as " + strings.Join(versions, ", "), Versions: versions, Resource: r}
}

func unknown(err error) Result {
	return Result{State: Unknown, Reason: Reason(kube.Classify(err)), Message: kube.Describe(err), Err: err}
}

// misspelled keeps a name that no API can have from reading as Absent, or from changing the path that is asked.
func misspelled(kind Kind) string {
	if kind.Kind == "" || strings.ContainsAny(kind.Kind, "./ ") {
		return fmt.Sprintf("%q is not the name of a kind; its group and version go in fields of their own", kind.Kind)
	}
	for _, segment := range append([]string{kind.Group}, kind.Versions...) {
		if len(rest.IsValidPathSegmentName(segment)) > 0 || segment != strings.ToLower(segment) {
			return fmt.Sprintf("%q is not a valid API group or version", segment)
		}
	}
	return ""
}
