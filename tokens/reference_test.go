package tokens

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/weir/weir/tokens/internal/vocab"
)

// pattern is o200k_base's pattern without its one lookahead, which regexp lacks.
// The group marks the matches that referenceSplit must shorten in its place.
var pattern = func() *regexp.Regexp {
	const (
		space       = `\t-\r\x{85}\p{Z}`
		lead        = `[^\r\n\p{L}\p{N}]?`
		head        = `[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`
		tail        = `[\p{Ll}\p{Lm}\p{Lo}\p{M}]`
		contraction = `(?i:'s|'t|'re|'ve|'m|'ll|'d)?`
	)
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		lead + head + `*` + tail + `+` + contraction,
		lead + head + `+` + tail + `*` + contraction,
		`\p{N}{1,3}`,
		` ?[^` + space + `\p{L}\p{N}]+[\r\n/]*`,
		`[` + space + `]*[\r\n]+`,
		`([` + space + `]+)`,
	}, "|") + `)`)
}()

// referenceSplit returns the length of the first piece of text.
func referenceSplit(text string) int {
	match := pattern.FindStringSubmatchIndex(text)
	end := match[1]
	if _, last := utf8.DecodeLastRuneInString(text[:end]); match[2] >= 0 && last < end && end < len(text) {
		return end - last
	}
	return end
}

var loadOnce = sync.OnceValues(vocab.Load)

func loadVocab(t *testing.T) *vocab.Vocab {
	t.Helper()
	v, err := loadOnce()
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// checkAgainstReference compares each stage of Count with the definition, since a
// wrong split often leaves the total right.
func checkAgainstReference(t *testing.T, text string) {
	t.Helper()
	v, total := loadVocab(t), 0
	for rest := text; rest != ""; {
		end := referenceSplit(rest)
		if got := pieceEnd(rest); got != end {
			t.Fatalf("pieceEnd(%q) = %d, want %d", rest, got, end)
		}
		if got := plainWordEnd(rest); got != end && got != 0 {
			t.Fatalf("plainWordEnd(%q) = %d, want %d or 0", rest, got, end)
		}
		piece := rest[:end]
		want := len(v.Merge(piece, len(v.Tokens)))
		if searched, replayed := countPiece(piece), replay(piece); searched != want || replayed != want {
			t.Fatalf("%q: countPiece = %d, replay = %d, want %d", piece, searched, replayed, want)
		}
		total, rest = total+want, rest[end:]
	}
	if got := Count(text); got != total {
		t.Fatalf("Count(%q) = %d, want %d", text, got, total)
	}
}

func TestRandomTextMatchesReference(t *testing.T) {
	edges := append(
		strings.Split("aAzZsStTdDmM`{@['''/\r\n\n   \t!.-_019ſǅʰ한中のカिह😀ß²\u0301\u00a0\u0085\u3000\x00", ""),
		"'re", "'LL", "'Ve", "abcdefgh", "\r\n", "\xff", "\x80", "\xed\x95", "\xed\xa0\x80",
	)
	for name, atoms := range map[string][]string{"edges": edges, "tokens": loadVocab(t).Tokens} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for range 2000 {
				var text strings.Builder
				for range random.IntN(24) {
					text.WriteString(atoms[random.IntN(len(atoms))])
				}
				if knownToGo(text.String()) {
					checkAgainstReference(t, text.String())
				}
			}
		})
	}
}

// Pieces of several windows, from so few characters that merges reach far.
func TestLongPiecesMatchReference(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, chars := range []string{"-", "-=", "-+|*#", " \t", " \n", "ab", "acgt"} {
		for _, longestRun := range []int{1, 10, 200} {
			var text strings.Builder
			for text.Len() < 2*window+100 {
				char := string(chars[random.IntN(len(chars))])
				text.WriteString(strings.Repeat(char, 1+random.IntN(longestRun)))
			}
			checkAgainstReference(t, text.String())
		}
	}
}

func TestEveryTokenIsOnePiece(t *testing.T) {
	for _, token := range loadVocab(t).Tokens {
		if got := countPiece(token); got != 1 {
			t.Fatalf("countPiece(%q) = %d, want 1", token, got)
		}
	}
}

func FuzzCount(f *testing.F) {
	for _, s := range samples {
		f.Add(s.text)
	}
	f.Add("a\xffb \xe2\x82 \xf0\x9f")
	f.Fuzz(func(t *testing.T, text string) {
		if got := Count(text); got > len(text) || got == 0 && text != "" {
			t.Fatalf("Count(%q) = %d", text, got)
		}
		if len(text) <= 4*window && knownToGo(text) { // the reference is quadratic
			checkAgainstReference(t, text)
		}
	})
}

// knownToGo reports whether the reference, which has Go's version of Unicode, can
// classify all of text.
func knownToGo(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Cn, r) })
}
