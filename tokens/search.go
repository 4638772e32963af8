package tokens

import "github.com/weir/weir/tokens/internal/table"

// countPiece returns how many tokens byte-pair encoding makes of piece.
//
// A row of tokens is the encoding of its text exactly when every two neighbours
// are the encoding of theirs; the idea is from GitHub's bpe crate. So instead of
// merging, countPiece searches for such a row: it tries the longest token first,
// which is nearly always right, and backs up from a dead end.
//
// A ruler such as "-----" has dozens of candidates at every offset, most of them
// wrong. There the search gives way to replay, whose cost is higher but steady.
func countPiece(piece string) int {
	right, size := table.Longest(piece) // the candidate at offset at
	if size == len(piece) {
		return 1
	}
	var left table.Node            // the token before it
	sizes := make([]uint8, 1, 128) // 0, then those of the tokens before it
	for at, wasted := 0, 0; wasted < 4*at+256; {
		before := piece[at-int(sizes[len(sizes)-1]) : at]
		switch {
		case size == 0: // no candidate is left, so the token before was wrong
			size, sizes = len(before), sizes[:len(sizes)-1]
			at -= size
			left = table.Root.Walk(piece[at-int(sizes[len(sizes)-1]) : at])
			fallthrough
		case at > 0 && !stayApart(left, right, before, piece[at:at+size]):
			wasted += size
			right, size = table.Longest(piece[at : at+size-1])
		case at+size == len(piece):
			return len(sizes)
		default:
			left, at, sizes = right, at+size, append(sizes, uint8(size))
			right, size = table.Longest(piece[at:])
		}
	}
	return replay(piece)
}

// stayApart reports whether l+r is encoded as the two tokens l and r, whose nodes
// are left and right. It undoes their merges, latest first, and looks for a merge
// across the seam that would have come sooner than the one just undone.
func stayApart(left, right table.Node, l, r string) bool {
	for limit := table.NoRank; left.Walk(r).Rank() >= limit; {
		switch {
		case len(l) == 1 && len(r) == 1:
			return true
		case left.Rank() > right.Rank():
			limit, l = left.Rank(), l[left.Split():]
			left = table.Root.Walk(l)
		default: // on a tie the seam, being further left, merges first
			limit, r = right.Rank()+1, r[:right.Split()]
			right = table.Root.Walk(r)
		}
	}
	return false
}
