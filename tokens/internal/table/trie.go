package table

import (
	_ "embed" // for trie.bin
	"encoding/binary"
)

// trie is the vocabulary as a double-array trie of little-endian Nodes. A
// node's child for the byte b is at its base XOR b. No two nodes with children
// share a base, so a slot's label shows whose child it holds. Leaves have base
// 0, which has no children.
//
//go:embed trie.bin
var trie []byte

// A Node stands for a prefix of some token. From the lowest bit, it holds
//
//	 9 bits  label: the prefix's last byte, plus 256 to tell it from an empty slot
//	23 bits  base
//	 8 bits  split
//	24 bits  rank
type Node uint64

// Root stands for the empty prefix.
const Root Node = RootBase<<9 | NoRank<<40

// RootBase is the base of Root.
const RootBase = 256

// NoRank is the rank of a prefix that is not itself a token. It is above every
// token's.
const NoRank = 1<<24 - 1

// NewNode packs a node.
func NewNode(label byte, base, split, rank int) Node {
	return Node(label) | 256 | Node(base)<<9 | Node(split)<<32 | Node(rank)<<40
}

// Child returns the node for n's prefix followed by b, if a token starts so.
func (n Node) Child(b byte) (Node, bool) {
	slot := int(uint32(n)>>9 ^ uint32(b))
	child := Node(binary.LittleEndian.Uint64(trie[8*slot : 8*slot+8]))
	return child, child&511 == Node(b)|256
}

// Rank returns the token's place in the order of merges, or NoRank. A token
// ranks above both tokens that it is merged from.
func (n Node) Rank() int { return int(n >> 40) }

// Split returns the length of the first of the two tokens that n's token is
// merged from, or 0 for a single byte.
func (n Node) Split() int { return int(uint8(n >> 32)) }

// Walk returns the node for n's prefix followed by s. If no token starts so, it
// returns a node of rank NoRank.
func (n Node) Walk(s string) Node {
	for i := range len(s) {
		var ok bool
		if n, ok = n.Child(s[i]); !ok {
			return Root
		}
	}
	return n
}

// Longest returns the longest token that starts s, and its length. Every byte is
// a token, so the length is 0 only for an empty s.
func Longest(s string) (token Node, size int) {
	n, ok := Root, false
	for i := range len(s) {
		if n, ok = n.Child(s[i]); !ok {
			break
		}
		if n.Rank() != NoRank {
			token, size = n, i+1
		}
	}
	return token, size
}
