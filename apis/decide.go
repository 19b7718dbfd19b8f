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

// resolve returns the result for one kind. Named versions are fetched alongside
// the group's list of versions, so that the common case takes one round trip.
func (s *snapshot) resolve(kind Kind) Result {
	if problem := validate(kind); problem != "" {
		return Result{Reason: BadRequest, Message: problem, Err: apierrors.NewBadRequest(problem)}
	}
	for _, version := range kind.Versions {
		s.version(schema.GroupVersion{Group: kind.Group, Version: version})
	}
	groupVersions, groupErr := s.group(kind.Group).Wait()
	versions := slices.Clone(kind.Versions)
	for _, version := range groupVersions {
		if !slices.Contains(versions, version) {
			versions = append(versions, version)
			s.version(schema.GroupVersion{Group: kind.Group, Version: version})
		}
	}
	results := make([]versionResult, len(versions))
	for i, version := range versions {
		resources, err := s.version(schema.GroupVersion{Group: kind.Group, Version: version}).Wait()
		results[i] = versionResult{version: version, err: err}
		results[i].resource, results[i].listed = findResource(resources, kind.Kind)
	}
	return decide(kind, results, groupErr)
}

// A versionResult is what one version of a group says about a kind.
type versionResult struct {
	version  string
	resource Resource
	listed   bool
	err      error
}

// decide expects the results for the kind's own versions first, then the group's others.
func decide(kind Kind, versions []versionResult, groupErr error) Result {
	var served []string
	for _, v := range versions {
		if v.listed {
			served = append(served, v.version)
		}
	}
	named := len(kind.Versions) > 0
	incomplete := groupErr != nil || slices.ContainsFunc(versions, func(v versionResult) bool { return v.err != nil })
	var readErr error
	if named {
		versions = versions[:len(kind.Versions)]
	} else {
		readErr = groupErr
	}
	for _, v := range versions {
		if v.listed {
			return present(v.resource, served)
		}
		if v.err != nil && readErr == nil {
			readErr = v.err
		}
		if readErr != nil && named {
			break // A better version may be served, so a worse one is no answer.
		}
	}

	name := Kind{Group: kind.Group, Kind: kind.Kind}
	var result Result
	switch {
	case readErr != nil:
		result = unknown(readErr)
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

// validate returns what is wrong with a name that no API can have. Such a name
// must not be reported as Absent, or change the path of a request.
func validate(kind Kind) string {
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
