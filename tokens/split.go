package tokens

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/tokens/internal/table"
)

// o200k_base first splits text into pieces, which no token crosses. A piece is
// the first of these patterns to match:
//
//	lead? head* tail+ contraction?
//	lead? head+ tail* contraction?
//	\p{N}{1,3}
//	[ ]?punct+[\r\n/]*
//	\s*[\r\n]+
//	\s+(?!\S)
//	\s+
//
// A mark is a lead too, but it starts the same piece when read as a letter.
const (
	lead   = table.Space | table.Symbol
	head   = table.Upper | table.Caseless | table.Mark
	tail   = table.Lower | table.Caseless | table.Mark
	letter = head | tail
	punct  = table.Symbol | table.Mark
)

// pieceEnd returns the length of the first piece of s, which must not be empty.
func pieceEnd(s string) int {
	first, i := classAt(s, 0)
	if first&letter != 0 {
		return wordEnd(s, 0)
	}
	second, _ := classAt(s, i)
	switch {
	case first&lead != 0 && second&letter != 0:
		return wordEnd(s, i)
	case first == table.Number:
		return numberEnd(s, i)
	case first == table.Symbol || s[0] == ' ' && second == table.Symbol:
		return punctEnd(s, i)
	}
	return spaceEnd(s)
}

// plainWordEnd is a quicker pieceEnd for the commonest piece: an ASCII lead or
// letter, then a to z, which it reads eight at a time. Otherwise it returns 0.
func plainWordEnd(s string) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	if s[0] >= utf8.RuneSelf || table.ClassOfASCII(s[0])&(lead|letter) == 0 {
		return 0
	}
	for i := 1; i+8 <= len(s); i += 8 {
		w := load64(s[i:])
		// The lowest bit left is the top bit of the first byte outside a to z.
		if others := ((w - 'a'*ones) | (w + (127-'z')*ones)) & tops; others != 0 {
			i += bits.TrailingZeros64(others) / 8
			if i == 1 || s[i] >= utf8.RuneSelf || s[i] == '\'' {
				return 0
			}
			return i
		}
	}
	return 0
}

// wordEnd returns the end of the word whose first letter is at i.
func wordEnd(s string, i int) int {
	lastTail := 0
	class, next := classAt(s, i)
	for ; class&head != 0; class, next = classAt(s, i) {
		i = next
		if class&tail != 0 {
			lastTail = i
		}
	}
	if class == table.Lower {
		i = skip(s, next, tail)
	} else if lastTail > 0 {
		i = lastTail // head* gives back letters until tail+ matches
	}
	if i < len(s) && s[i] == '\'' {
		i += contractionLen(s[i:])
	}
	return i
}

// contractionLen returns the length of the contraction at the start of s, or 0.
func contractionLen(s string) int {
	// Unicode folds the long s to s. No other letter here has a third form.
	for _, c := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d", "'ſ"} {
		if len(s) >= len(c) && strings.EqualFold(s[:len(c)], c) {
			return len(c)
		}
	}
	return 0
}

// numberEnd returns the end of the number whose first digit ends at i.
func numberEnd(s string, i int) int {
	for range 2 {
		if class, next := classAt(s, i); class == table.Number {
			i = next
		}
	}
	return i
}

// punctEnd returns the end of the punctuation that continues at i.
func punctEnd(s string, i int) int {
	i = skip(s, i, punct)
	for i < len(s) && (s[i] == '\r' || s[i] == '\n' || s[i] == '/') {
		i++
	}
	return i
}

// spaceEnd returns the end of the piece of white space that starts s.
func spaceEnd(s string) int {
	var lineEnd, last, i int
	for class, next := classAt(s, 0); class&(table.Space|table.Newline) != 0; class, next = classAt(s, i) {
		last, i = i, next
		if class == table.Newline {
			lineEnd = i
		}
	}
	switch {
	case lineEnd > 0:
		return lineEnd
	case last > 0 && i < len(s):
		return last // the last space may lead the next piece
	}
	return i
}

// skip returns the end of the run of characters in set that starts at i.
func skip(s string, i int, set table.Class) int {
	for {
		for i < len(s) && s[i] < utf8.RuneSelf && table.ClassOfASCII(s[i])&set != 0 {
			i++
		}
		class, next := classAt(s, i)
		if class&set == 0 {
			return i
		}
		i = next
	}
}

// classAt returns the kind and the end of the character at i. The end of s is of
// no kind.
func classAt(s string, i int) (table.Class, int) {
	if i >= len(s) {
		return 0, i
	}
	if s[i] < utf8.RuneSelf {
		return table.ClassOfASCII(s[i]), i + 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	return table.ClassOf(r), i + size
}
