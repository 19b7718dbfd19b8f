package manifest

import "go.yaml.in/yaml/v4"

// nodeAt returns the node at the path of keys, or the deepest one on that path that exists.
func nodeAt(n *yaml.Node, keys ...string) *yaml.Node {
	for i := 0; len(keys) > 0 && n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		if n.Content[i].Value == keys[0] {
			return nodeAt(n.Content[i+1], keys[1:]...)
		}
	}
	return n
}

func itemNode(list *yaml.Node, i int) *yaml.Node {
	if list.Kind == yaml.SequenceNode && i < len(list.Content) {
		return list.Content[i]
	}
	return list
}

// keyNode returns the node of a mapping's key, or n if it has no such key of its own.
func keyNode(n *yaml.Node, key string) *yaml.Node {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return n.Content[i]
		}
	}
	return n
}

func keyCount(n *yaml.Node, key string) (count int) {
	for i := 0; i < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			count++
		}
	}
	return count
}
