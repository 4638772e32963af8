package tokens

import (
	"encoding/base64"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// referencePattern is o200k_base's pattern without its one lookahead, which
// regexp lacks. The group marks the matches that referenceSplit must shorten.
var referencePattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		s      = `\t-\r\x{85}\p{Z}`
		lead   = `[^\r\n\p{L}\p{N}]?`
		upper  = `[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`
		lower  = `[\p{Ll}\p{Lm}\p{Lo}\p{M}]`
		suffix = `(?i:'s|'t|'re|'ve|'m|'ll|'d)?`
	)
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		lead + upper + `*` + lower + `+` + suffix,
		lead + upper + `+` + lower + `*` + suffix,
		`\p{N}{1,3}`,
		` ?[^` + s + `\p{L}\p{N}]+[\r\n/]*`,
		`[` + s + `]*[\r\n]+`,
		`([` + s + `]+)`,
	}, "|") + `)`)
})

var referenceRanks = sync.OnceValue(func() map[string]int {
	data, err := assets.Assets.ReadFile("o200k_base.tiktoken")
	if err != nil {
		panic(err)
	}
	ranks := map[string]int{}
	for line := range strings.Lines(string(data)) {
		token, err := base64.StdEncoding.DecodeString(line[:strings.IndexFunc(line, unicode.IsSpace)])
		if err != nil {
			panic(err)
		}
		ranks[string(token)] = len(ranks)
	}
	return ranks
})

func referenceCount(text string) int {
	total := 0
	for _, piece := range referenceSplit(text) {
		total += referenceMerge(piece)
	}
	return total
}

func referenceSplit(text string) []string {
	var pieces []string
	for text != "" {
		match := referencePattern().FindStringSubmatchIndex(text)
		end := match[1]
		if _, last := utf8.DecodeLastRuneInString(text[:end]); match[2] >= 0 && last < end && end < len(text) {
			end -= last // \s+(?!\S)
		}
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return pieces
}

// referenceMerge is byte-pair encoding as defined: join the neighbours that
// make the token of lowest rank, leftmost first, until no pair makes a token.
func referenceMerge(piece string) int {
	ranks := referenceRanks()
	if _, ok := ranks[piece]; ok {
		return 1
	}
	bounds := make([]int, len(piece)+1)
	for i := range bounds {
		bounds[i] = i
	}
	for {
		at, lowest := 0, len(ranks)
		for i := 1; i < len(bounds)-1; i++ {
			if rank, ok := ranks[piece[bounds[i-1]:bounds[i+1]]]; ok && rank < lowest {
				at, lowest = i, rank
			}
		}
		if at == 0 {
			return len(bounds) - 1
		}
		bounds = append(bounds[:at], bounds[at+1:]...)
	}
}
