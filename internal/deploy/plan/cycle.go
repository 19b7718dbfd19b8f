package plan

import (
	"fmt"
	"slices"
	"strings"
)

// Cycle is a list of nodes of which each depends on the next, and the last on the first.
type Cycle []*Node

// Message describes the cycle, and how to break it.
func (c Cycle) Message() string {
	var names []string
	for _, n := range c {
		names = append(names, n.Ref.String())
	}
	return fmt.Sprintf("objects depend on each other in a cycle: %s → %s; remove a %s annotation",
		strings.Join(names, " → "), c[0].Ref, dependsOnAnnotation)
}

// findCycles searches depth first, and records a cycle wherever an edge leads back into the path.
func (p *Plan) findCycles() {
	visited, onPath := make([]bool, len(p.Nodes)), make([]bool, len(p.Nodes))
	var path []*Node
	var visit func(*Node)
	visit = func(n *Node) {
		path, visited[n.Index], onPath[n.Index] = append(path, n), true, true
		for _, next := range n.edges() {
			switch {
			case !visited[next.Index]:
				visit(next)
			case onPath[next.Index] && n.Cycle == nil:
				p.addCycle(slices.Clone(path[slices.Index(path, next):]))
			}
		}
		path, onPath[n.Index] = path[:len(path)-1], false
	}
	for _, n := range p.Nodes {
		if !visited[n.Index] {
			visit(n)
		}
	}
}

func (p *Plan) addCycle(c Cycle) {
	if p.Cycle == nil {
		p.Cycle = c
	}
	for _, n := range c {
		if n.Cycle == nil {
			n.Cycle = c
		}
	}
}

// edges returns the nodes that n waits for.
func (n *Node) edges() []*Node {
	edges := slices.Clone(n.After)
	for _, d := range n.DependsOn {
		if d.Node != nil {
			edges = append(edges, d.Node)
		}
	}
	return edges
}
