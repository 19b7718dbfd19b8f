package server

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const wildcard = "*"

var (
	safeName    = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9._:]*$`)
	unsafeChars = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// slug returns a member's name as a path segment. It depends only on that name, so it is stable across runs.
func slug(name string) string {
	if safeName.MatchString(name) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return strings.TrimLeft(fmt.Sprintf("%s-%x", strings.TrimRight(unsafeChars.ReplaceAllString(name, "-"), "-"), sum[:4]), "-")
}

// A path is a parsed request URL. Without a resource, it names a discovery document.
type path struct {
	cluster string
	// root is api, apis or version.
	root                      string
	group, version            string
	namespace, resource, name string
}

func (p path) groupResource() schema.GroupResource {
	return schema.GroupResource{Group: p.group, Resource: p.resource}
}

func parsePath(escaped string) (p path, ok bool) {
	segments := strings.Split(strings.TrimSuffix(strings.TrimPrefix(escaped, "/"), "/"), "/")
	for i, segment := range segments {
		var err error
		segments[i], err = url.PathUnescape(segment)
		// Every segment but the member's name is used in requests to the members.
		if err != nil || segment == "" || i != 1 && len(content.IsPathSegmentName(segments[i])) > 0 {
			return path{}, false
		}
	}
	next := func() (segment string) {
		if len(segments) > 0 {
			segment, segments = segments[0], segments[1:]
		}
		return segment
	}
	if next() != "clusters" {
		return path{}, false
	}
	p.cluster, p.root = next(), next()
	switch p.root {
	case "version":
		return p, len(segments) == 0
	case "apis":
		p.group = next()
	case "api":
	default:
		return path{}, false
	}
	p.version = next()
	if len(segments) > 2 && segments[0] == "namespaces" {
		p.namespace, segments = segments[1], segments[2:]
	}
	p.resource, p.name = next(), next()
	valid := (p.group == "" || len(content.IsDNS1123Subdomain(p.group)) == 0) && (p.resource == "" || len(content.IsDNS1123Label(p.resource)) == 0)
	return p, valid && len(segments) == 0
}
