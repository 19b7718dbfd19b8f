package apis

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Type is a resource type as people write it for kubectl: deploy,
// Deployment, deployments.apps, deployments.v1.apps, or a category such as all.
type Type struct {
	Name, Version, Group string
}

var (
	typePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*(\.[A-Za-z0-9-]+)*\.?$`)
	// labelPattern is all that the server asks of a version's name.
	labelPattern   = regexp.MustCompile(`^[a-z]([a-z0-9-]*[a-z0-9])?$`)
	versionPattern = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)
)

// ParseType parses NAME[.VERSION][.GROUP].
func ParseType(s string) (Type, error) {
	if !typePattern.MatchString(s) {
		return Type{}, fmt.Errorf("%q is not a resource type: write it like deploy, Deployment or deployments.apps", s)
	}
	name, group, _ := strings.Cut(strings.TrimSuffix(s, "."), ".")
	t := Type{Name: name, Group: strings.ToLower(group)}
	if version, rest, _ := strings.Cut(t.Group, "."); versionPattern.MatchString(version) {
		t.Version, t.Group = version, rest
	}
	return t, nil
}

// ParseKind parses KIND[.GROUP][/VERSION[,VERSION]...], which is what
// Kind.String writes. A CRD's name will do for KIND.GROUP.
func ParseKind(s string) (Kind, error) {
	name, versions, versioned := strings.Cut(s, "/")
	t, err := ParseType(name)
	_, group, _ := strings.Cut(strings.TrimSuffix(name, "."), ".") // A group may begin like a version.
	kind := Kind{Group: strings.ToLower(group), Kind: t.Name}
	if versioned {
		kind.Versions = strings.Split(versions, ",")
	}
	if err != nil || slices.ContainsFunc(kind.Versions, func(v string) bool { return !labelPattern.MatchString(v) }) {
		return Kind{}, fmt.Errorf("%q is not an API: write it like Certificate.cert-manager.io, certificates.cert-manager.io or Deployment.apps/v1", s)
	}
	return kind, nil
}

func (t Type) String() string {
	return strings.Join(slices.DeleteFunc([]string{t.Name, t.Version, t.Group}, func(s string) bool { return s == "" }), ".")
}

// Matches reports whether the type is a name for r, or a category that holds it.
func (t Type) Matches(r Resource) bool {
	return t.covers(r.Group, r.Version) && (r.hasName(t.Name) || r.hasShortName(t.Name) || slices.Contains(r.Categories, t.Name))
}

// covers reports whether the type can be in the group version. A group may be
// shortened at a dot, as in ingress.networking.
func (t Type) covers(group, version string) bool {
	return t.isVersionedGroup(group) || (t.Version == "" || t.Version == version) && (t.Group == "" || strings.HasPrefix(group+".", t.Group+"."))
}

// isVersionedGroup reports whether what was parsed as the version is the start
// of the group's name, as in v1.edp.epam.com.
func (t Type) isVersionedGroup(group string) bool {
	return t.Version != "" && group == t.Version+"."+t.Group
}
