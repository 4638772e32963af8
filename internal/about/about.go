// Package about ranks passages by meaning, through an OpenAI-compatible embeddings endpoint.
package about

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/internal/archive"
)

// A Hit is a part of a passage, with its cosine similarity to the query.
type Hit struct {
	archive.Passage
	Score float32
}

// A Search keeps the best hits of all the conversations that it is given.
type Search struct {
	endpoint Endpoint
	query    []float32
	limit    int
	// Hits are the best so far, the best first.
	Hits []Hit
}

// NewSearch starts a search for at most limit hits.
func NewSearch(ctx context.Context, e Endpoint, query string, limit int) (*Search, error) {
	vectors, err := e.embed(ctx, []string{query})
	if err != nil {
		return nil, err
	}
	return &Search{endpoint: e, query: vectors[0], limit: limit}, nil
}

// Add ranks the passages of one conversation. Their vectors are cached in dir,
// its folder, so that they go when it does. progress is told of each batch that had to be embedded.
func (s *Search) Add(ctx context.Context, dir string, passages []archive.Passage, progress func(done, total int)) error {
	const batch = 32
	kept, err := openCache(dir, s.endpoint, len(s.query))
	if err != nil {
		return err
	}
	defer kept.file.Close()
	var all []archive.Passage
	var missing []string
	seen := map[string]bool{}
	for _, p := range passages {
		for _, chunk := range chunks(p) {
			if seen[chunk.Text] {
				continue
			}
			if seen[chunk.Text], all = true, append(all, chunk); kept.get(chunk.Text) == nil {
				missing = append(missing, chunk.Text)
			}
		}
	}
	done := 0
	for texts := range slices.Chunk(missing, batch) {
		vectors, err := s.endpoint.embed(ctx, texts)
		if err == nil {
			err = kept.put(texts, vectors)
		}
		if err != nil {
			return err
		}
		done += len(texts)
		progress(done, len(missing))
	}
	for _, chunk := range all {
		s.Hits = append(s.Hits, Hit{chunk, dot(s.query, kept.get(chunk.Text))})
	}
	slices.SortStableFunc(s.Hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	s.Hits = slices.Clone(s.Hits[:min(len(s.Hits), s.limit)])
	return nil
}

func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// chunkBytes fits the smallest models' 512 tokens even at a token a byte.
const chunkBytes = 500

// chunks splits a passage between lines where it can.
func chunks(p archive.Passage) (all []archive.Passage) {
	for rest := p.Text; rest != ""; {
		end := len(rest)
		if end > chunkBytes {
			for end = chunkBytes; end > chunkBytes-utf8.UTFMax && !utf8.RuneStart(rest[end]); {
				end--
			}
			if i := strings.LastIndexByte(rest[:end], '\n'); i > 0 {
				end = i + 1
			} else if i := strings.LastIndexByte(rest[:end], ' '); i > 0 {
				end = i + 1
			}
		}
		if text := strings.TrimLeft(rest[:end], " \t\r\n"); text != "" {
			line := p.Line + strings.Count(rest[:end-len(text)], "\n")
			all = append(all, archive.Passage{Handle: p.Handle, Line: line, Text: strings.TrimSpace(text)})
		}
		p.Line, rest = p.Line+strings.Count(rest[:end], "\n"), rest[end:]
	}
	return slices.DeleteFunc(all, func(p archive.Passage) bool { return p.Text == "" })
}
