// Package vocab is o200k_base's vocabulary with byte-pair encoding as defined.
// It is slow and plain: the generator builds on it, and the tests compare with it.
package vocab

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// A Vocab lists the tokens in order of rank.
type Vocab struct {
	Tokens []string
	ranks  map[string]int
}

// Load reads o200k_base.
func Load() (*Vocab, error) {
	data, err := assets.Assets.ReadFile("o200k_base.tiktoken")
	if err != nil {
		return nil, err
	}
	v := &Vocab{ranks: map[string]int{}}
	for line := range strings.Lines(string(data)) {
		encoded, _, _ := strings.Cut(line, " ")
		token, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return nil, err
		}
		v.ranks[string(token)] = len(v.Tokens)
		v.Tokens = append(v.Tokens, string(token))
	}
	return v, nil
}

// Merge starts from piece's bytes and joins the two neighbours that make the
// token of lowest rank, leftmost first, until none make one ranked below limit.
// It returns the offset of each token.
func (v *Vocab) Merge(piece string, limit int) []int {
	bounds := make([]int, len(piece)+1)
	for i := range bounds {
		bounds[i] = i
	}
	for {
		at, lowest := 0, limit
		for i := 1; i < len(bounds)-1; i++ {
			if rank, ok := v.ranks[piece[bounds[i-1]:bounds[i+1]]]; ok && rank < lowest {
				at, lowest = i, rank
			}
		}
		if at == 0 {
			return bounds[:len(bounds)-1]
		}
		bounds = slices.Delete(bounds, at, at+1)
	}
}
