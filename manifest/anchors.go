package manifest

import (
	"cmp"

	"go.yaml.in/yaml/v4"
)

// anchors is a plugin of the parser, which lets a part of a document use the anchors of earlier parts.
type anchors struct {
	earlier, defined map[string]*yaml.Node
}

func newAnchors(earlier map[string]*yaml.Node) anchors {
	return anchors{earlier: earlier, defined: map[string]*yaml.Node{}}
}

func (a anchors) NewAliasDataContext(yaml.AliasDataServices) (yaml.AliasDataContext, error) {
	return a, nil
}

func (a anchors) BeginDocument() error {
	clear(a.defined)
	return nil
}

func (anchors) EndDocument() error { return nil }

func (a anchors) DefineAnchor(name string, n *yaml.Node) error {
	a.defined[name] = n
	return nil
}

func (a anchors) ResolveAlias(name string) (*yaml.Node, bool, error) {
	n := cmp.Or(a.defined[name], a.earlier[name])
	return n, n != nil, nil
}
