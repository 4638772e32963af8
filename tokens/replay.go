package tokens

import "github.com/weir/weir/tokens/internal/table"

const window = 512 // bytes

// replay counts the tokens of piece by carrying out the merges. It works a window
// at a time, so that time stays linear and memory is about a byte per token.
//
// New text can change the tokens before it, so each window reopens the last one.
// If that comes out as it was, it still stays apart from its left neighbour and
// the whole row is right. If not, the window reopens another.
func replay(piece string) int {
	sizes := make([]uint8, 0, 128) // of the tokens of piece[:end]
	parts := make([]part, 0, 2*window)
	for end := 0; end < len(piece); {
		start := end
		end = min(end+window, len(piece))
		for settled := false; !settled; {
			first := 0
			if start > 0 {
				first, sizes = int(sizes[len(sizes)-1]), sizes[:len(sizes)-1]
				start -= first
			}
			parts = merge(parts[:0], piece[start:end])
			settled = start == 0 || parts[0].size == first
		}
		for _, p := range parts {
			sizes = append(sizes, uint8(p.size))
		}
	}
	return len(sizes)
}

// A part is one token of a text that is being merged.
type part struct {
	size   int
	token  table.Node
	joined table.Node // the part before and this one together
}

// merge returns the encoding of s, built in the empty slice parts. Each pass makes
// all the merges of one rank, so a run of one character takes only a few.
func merge(parts []part, s string) []part {
	for i := range len(s) {
		parts = push(parts, table.Root.Walk(s[i:i+1]), s[i:i+1])
	}
	for {
		lowest := table.NoRank
		for _, p := range parts {
			lowest = min(lowest, p.joined.Rank())
		}
		if lowest == table.NoRank {
			return parts
		}
		old, at, merged := parts, 0, false
		parts = parts[:0]
		for _, p := range old {
			switch last := len(parts) - 1; {
			case merged: // p has a new neighbour
				parts, merged = push(parts, p.token, s[at:at+p.size]), false
			case p.joined.Rank() == lowest:
				parts, merged = push(parts[:last], p.joined, s[at-parts[last].size:at+p.size]), true
			default:
				parts = append(parts, p)
			}
			at += p.size
		}
	}
}

// push appends the token whose text is s.
func push(parts []part, token table.Node, s string) []part {
	joined := table.Root
	if len(parts) > 0 {
		joined = parts[len(parts)-1].token.Walk(s)
	}
	return append(parts, part{len(s), token, joined})
}
