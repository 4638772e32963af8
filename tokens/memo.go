package tokens

import (
	"encoding/binary"
	"sync"
)

const (
	memoBits = 14 // 256 KiB, which stays in a core's cache where the trie does not
	keySize  = 16

	// masks[keySize-n:] keeps the first n bytes of a key.
	masks = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff" +
		"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
)

// A memo remembers the counts of recent short pieces, as text repeats its words.
// An entry holds the whole piece, so a collision costs time but never accuracy.
type memo [1 << memoBits]struct {
	lo uint64 // bytes 0 to 7
	hi uint64 // bytes 8 to 14, then 4 bits of length and 4 bits of count
}

var memos = sync.Pool{New: func() any { return new(memo) }}

// count splits text into pieces and adds up their tokens.
func (m *memo) count(text string) (total int) {
	for n := 0; text != ""; text = text[n:] {
		if n = plainWordEnd(text); n == 0 {
			n = pieceEnd(text)
		}
		if n >= keySize || len(text) < keySize {
			total += countPiece(text[:n])
			continue
		}
		// Loading past the piece and masking avoids a branch on its length.
		lo := load64(text) & load64(masks[keySize-n:])
		hi := load64(text[8:])&load64(masks[keySize-n+8:]) | uint64(n)<<56
		entry := &m[(lo^hi*31)*0x9E3779B97F4A7C15>>(64-memoBits)] // Fibonacci hashing
		if entry.lo != lo || entry.hi<<4 != hi<<4 {
			entry.lo, entry.hi = lo, hi|uint64(countPiece(text[:n]))<<60
		}
		total += int(entry.hi >> 60)
	}
	return total
}

// load64 returns the first eight bytes of s, the first one lowest.
func load64(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }
