package main

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/weir/weir/tokens/internal/table"
	"github.com/weir/weir/tokens/internal/vocab"
)

// A node is a table.Node before it has a slot.
type node struct {
	label             byte
	base, split, rank int
	children          []*node
}

func buildTrie() ([]byte, error) {
	v, err := vocab.Load()
	if err != nil {
		return nil, err
	}
	nodes := []*node{{}}
	for rank, token := range v.Tokens {
		n := nodes[0]
		for _, b := range []byte(token) {
			i := slices.IndexFunc(n.children, func(c *node) bool { return c.label == b })
			if i < 0 {
				i = len(n.children)
				n.children = append(n.children, &node{label: b, rank: table.NoRank})
				nodes = append(nodes, n.children[i])
			}
			n = n.children[i]
		}
		n.rank = rank
		// The counter relies on this: lower ranks take each token to its last merge.
		switch parts := v.Merge(token, rank); {
		case len(parts) == 2:
			n.split = parts[1]
		case len(token) > 1:
			return nil, fmt.Errorf("token %q is not a merge of two earlier tokens", token)
		}
	}

	var data []byte
	for _, n := range place(nodes) {
		var packed table.Node
		if n != nil {
			packed = table.NewNode(n.label, n.base, n.split, n.rank)
		}
		data = binary.LittleEndian.AppendUint64(data, uint64(packed))
	}
	return data, nil
}

// place gives each node with children a base, and returns the slots. The root
// must come first. Nodes come in order of rank, so common tokens share pages.
func place(nodes []*node) []*node {
	// Older gaps are given up, which costs little space and bounds the search.
	const window = 4096

	slots := make([]*node, table.RootBase)
	taken := make([]bool, len(slots)) // by base
	for _, n := range nodes {
		if len(n.children) == 0 {
			continue
		}
		occupied := func(c *node) bool { return slots[n.base^int(c.label)] != nil }
		for n.base = max(table.RootBase, len(slots)-window); n.base < len(slots); n.base++ {
			if !taken[n.base] && !slices.ContainsFunc(n.children, occupied) {
				break
			}
		}
		if n.base == len(slots) {
			slots = append(slots, make([]*node, 256)...)
			taken = append(taken, make([]bool, 256)...)
		}
		taken[n.base] = true
		for _, c := range n.children {
			slots[n.base^int(c.label)] = c
		}
	}
	return slots
}
