package manifest

import (
	"bytes"
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"
)

// yamlDocument reads a document. If it is a list in block style, it parses one
// item at a time, as the parser can only return the nodes of a whole text.
func (f *file) yamlDocument(p part) error {
	bounds := itemBounds(p.text)
	if bounds == nil {
		return f.whole(p, nil)
	}
	first, end := bounds[0], bounds[len(bounds)-1]
	outer := newAnchors(nil)
	root := p.without(first, end).root(outer)
	if root == nil || len(outer.defined) > 0 {
		return f.whole(p, nil)
	}
	list, ok := f.envelope(root)
	if !ok {
		return f.whole(p, nil)
	}

	earlier := map[string]*yaml.Node{}
	_, rest := p.cut(first)
	for i, start := range bounds[:len(bounds)-1] {
		var entry part
		entry, rest = rest.cut(bounds[i+1] - start)
		known := newAnchors(earlier)
		sequence := entry.root(known)
		if sequence == nil {
			// It has an error, or a line in quotes or brackets only looked like the next item.
			return f.whole(p.without(first, start), earlier)
		}
		maps.Copy(earlier, known.defined)
		for _, n := range sequence.Content {
			if err := f.item(list, n); err != nil {
				return err
			}
		}
	}
	return nil
}

// itemBounds returns the offset of each entry under a line "items:", and then of their end.
func itemBounds(text []byte) (bounds []int) {
	offset, dashAt, found := 0, 0, false
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		switch {
		case !found:
			found = hasIndicator(line, "items:") && isBlank(line[len("items:"):])
		case isBlank(line):
		case hasIndicator(content, "-") && (bounds == nil || indent == dashAt):
			bounds, dashAt = append(bounds, offset), indent
		case bounds == nil:
			return nil
		case indent == 0:
			return append(bounds, offset)
		}
		offset += len(line)
	}
	if bounds == nil {
		return nil
	}
	return append(bounds, offset)
}

// without returns the part with the lines between two offsets emptied.
func (p part) without(from, to int) part {
	empty := bytes.Repeat([]byte("\n"), bytes.Count(p.text[from:to], []byte("\n")))
	return part{slices.Concat(p.text[:from], empty, p.text[to:]), p.linesBefore}
}

// root returns nil unless the part is one valid document.
func (p part) root(known anchors) (only *yaml.Node) {
	for root, err := range p.roots(known) {
		if err != nil || only != nil {
			return nil
		}
		only = root
	}
	return only
}
