// Package install renders the manifests that a hub and a member need for the
// agent. It sends no request, and the manifests hold no credential.
package install

import (
	"bytes"
	"embed"
	"fmt"
	"regexp"
	"text/template"

	"k8s.io/apimachinery/pkg/util/validation"
)

//go:embed manifests
var files embed.FS

// DefaultImage is the name that the manual builds the image under. It is in no registry.
const DefaultImage = "upyet:dev"

const namespacePrefix = "fleet-member-"

// Namespace returns the namespace in which the hub keeps the named member's Works.
func Namespace(member string) (string, error) {
	if len(validation.IsDNS1123Label(member))+len(validation.IsDNS1123Label(namespacePrefix+member)) > 0 {
		return "", fmt.Errorf("%q is not a member's name: use up to %d lower-case letters, digits and dashes, as in prod-eu",
			member, validation.DNS1123LabelMaxLength-len(namespacePrefix))
	}
	return namespacePrefix + member, nil
}

// Side is one of the two clusters.
type Side string

// The sides.
const (
	Hub    Side = "hub"
	Member Side = "member"
)

// Options configure the manifests.
type Options struct {
	// Member is the member's name. Without one, only the CRD is rendered.
	Member string
	// Image is the agent's image. Only a member needs it.
	Image string
	// NoCRD leaves the CRD out, for a cluster that has KubeFleet's own.
	NoCRD bool
}

var imagePattern = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9._:/@]*$`)

// Manifests returns the YAML documents for one side.
func Manifests(side Side, opts Options) ([]byte, error) {
	if side != Hub && side != Member {
		return nil, fmt.Errorf("%q is neither %s nor %s", side, Hub, Member)
	}
	var names []string
	if !opts.NoCRD {
		names = append(names, string(side)+"-crd.yaml")
	}
	data := struct{ Member, Namespace, Image string }{Member: opts.Member, Image: opts.Image}
	if opts.Member != "" || opts.NoCRD {
		namespace, err := Namespace(opts.Member)
		if err != nil {
			return nil, err
		}
		data.Namespace = namespace
		if side == Member && !imagePattern.MatchString(opts.Image) {
			return nil, fmt.Errorf("%q is not an image: write it like registry.example.com/upyet:1.0", opts.Image)
		}
		names = append(names, string(side)+".yaml")
	}
	templates, err := template.ParseFS(files, "manifests/*")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	for _, name := range names {
		out.WriteString("---\n")
		if err := templates.ExecuteTemplate(&out, name, data); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}
