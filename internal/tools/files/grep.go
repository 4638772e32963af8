package files

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/term"
)

type grepInput struct {
	Pattern    string `json:"pattern"`
	Path       string `json:"path,omitzero" jsonschema:"file or folder"`
	Glob       string `json:"glob,omitzero" jsonschema:"only such files, as in *.go"`
	IgnoreCase bool   `json:"ignore_case,omitzero"`
}

// The most lines that grep shows, and the most files that it then counts in before it stops.
const mostHits, mostCounted = 100, 40

func (s *Set) grep(ctx context.Context, in grepInput) (agent.Result, error) {
	m, err := compile(in.Pattern, in.IgnoreCase)
	if err != nil {
		return agent.Result{}, err
	}
	paths, err := s.list(ctx, in.Path, in.Glob)
	if err != nil {
		return agent.Result{}, err
	}
	found := make([]hits, len(paths))
	var next, kept, counted atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(paths)) {
		workers.Go(func() {
			search := searcher{matcher: m}
			for counted.Load() <= mostCounted && ctx.Err() == nil {
				// Files are taken in order, so all the lines that are kept by now come before this file's.
				room := mostHits - int(kept.Load())
				i := int(next.Add(1)) - 1
				if i >= len(paths) {
					return
				}
				if h := search.file(paths[i], room); (h.count > 0 || h.tooLarge) && s.Policy.CanRead(paths[i]) == nil {
					found[i] = h
					kept.Add(int64(len(h.lines)))
					counted.Add(int64(min(h.count-len(h.lines), 1)))
				}
			}
		})
	}
	workers.Wait()
	return agent.Result{Text: s.report(paths, found)}, ctx.Err()
}

// hits are the matching lines of a file, of which the first are kept.
type hits struct {
	count    int
	lines    []string
	tooLarge bool
}

func (s *Set) report(paths []string, found []hits) string {
	var b strings.Builder
	var counted, skipped []string
	room := mostHits
	for i, h := range found {
		if h.count == 0 && !h.tooLarge {
			continue
		}
		name, shown := Name(s.Policy.Workspace, paths[i]), min(len(h.lines), room)
		for _, line := range h.lines[:shown] {
			b.WriteString(name + ":" + line + "\n")
		}
		if room -= shown; h.tooLarge {
			skipped = append(skipped, name)
		} else if h.count > shown {
			counted = append(counted, fmt.Sprintf("%s (%d)", name, h.count-shown))
		}
	}
	if room == mostHits {
		fmt.Fprintf(&b, "No matches in %s.\n", term.Count(len(paths), "file"))
	}
	if len(counted) > mostCounted {
		counted = append(counted[:mostCounted], "and other files; narrow the search")
	}
	if counted != nil {
		fmt.Fprintf(&b, "[More in %s]\n", strings.Join(counted, ", "))
	}
	if skipped != nil {
		fmt.Fprintf(&b, "[Too large to search here: %s]\n", strings.Join(skipped[:min(len(skipped), mostCounted)], ", "))
	}
	return b.String()
}

// A searcher reuses its buffers from file to file.
type searcher struct {
	matcher
	data, lowered []byte
}

// file searches a text file, and passes over anything else.
func (s *searcher) file(path string, room int) (h hits) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return h
	}
	f, err := os.Open(path)
	if err != nil {
		return h
	}
	defer f.Close()
	const sniff = 64 << 10
	s.data = slices.Grow(s.data[:0], sniff)[:min(info.Size(), sniff)]
	n, _ := io.ReadFull(f, s.data) // what could be read is searched
	wide := bytes.HasPrefix(s.data[:n], []byte(bomLittle)) || bytes.HasPrefix(s.data[:n], []byte(bomBig))
	if !wide && bytes.IndexByte(s.data[:n], 0) >= 0 {
		return h
	}
	if h.tooLarge = info.Size() > largest; h.tooLarge {
		return h
	}
	s.data = slices.Grow(s.data[:n], int(info.Size())-n)[:info.Size()]
	rest, _ := io.ReadFull(f, s.data[n:])
	text := bytes.TrimPrefix(s.data[:n+rest], []byte(bomUTF8))
	if wide {
		doc, _ := decode(text) // it is empty if that was no text
		text = []byte(doc.text)
	}
	for number, line := range s.matches(text) {
		if h.count++; h.count <= room {
			h.lines = append(h.lines, fmt.Sprintf("%d:%s", number, s.around(line)))
		}
	}
	return h
}

// around clips a long line to the part with its match.
func (m matcher) around(line []byte) []byte {
	if len(line) > 300 {
		at := m.re.FindIndex(line)[0]
		line = fmt.Appendf(nil, "…%s…", line[max(0, at-100):min(len(line), at+200)])
	}
	return bytes.ToValidUTF8(line, []byte("\ufffd"))
}
