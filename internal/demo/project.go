package demo

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

//go:embed *.go
var ownSource embed.FS

// A page is what one call of the read tool asks for.
type page struct {
	Path   string `json:"path"`
	Offset int    `json:"offset"`
	Limit  int    `json:"limit"`
}

// A project is the pages that the agent will read, and their text.
type project struct {
	about string
	pages []page
	text  map[page]string
	files int
}

const (
	pageBytes = 7000
	// enough makes a history that is long by any agent's standards.
	enough = 750_000
)

// survey takes the text files of dir, or the demo's own source if it has next to none.
func survey(dir string) (*project, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	p := scan(root.FS())
	if p.about = dir; len(p.pages) < 3 {
		p = scan(ownSource)
		p.about = fmt.Sprintf("this demo's own source, since %s has next to no text", dir)
	}
	return p, nil
}

func scan(files fs.FS) *project {
	p := &project{text: map[page]string{}}
	size, visited := 0, 0
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error { // what can't be read is left out
		switch visited++; {
		case size > enough || visited > 20_000:
			return fs.SkipAll
		case err != nil || name != "." && (entry.Name()[0] == '.' || slices.Contains([]string{"node_modules", "vendor", "testdata"}, entry.Name())):
			if entry != nil && entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular() && isSource(name):
			size += p.add(files, name, entry)
		}
		return nil
	})
	return p
}

// isSource keeps to code and documents, so that the demo prints no key or data file.
func isSource(name string) bool {
	return slices.Contains(strings.Fields(".go .py .js .ts .tsx .jsx .rs .c .h .cc .cpp .java .kt .swift .rb .php .cs .scala .lua .sql .css .html .md .rst .txt .tex"),
		strings.ToLower(path.Ext(name)))
}

func (p *project) add(files fs.FS, name string, entry fs.DirEntry) int {
	if info, err := entry.Info(); err != nil || info.Size() > 100_000 {
		return 0
	}
	data, err := fs.ReadFile(files, name)
	if err != nil || len(data) < 500 || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return 0
	}
	p.files++
	var text strings.Builder
	next := page{Path: name, Offset: 1}
	flush := func() {
		if next.Limit > 0 {
			p.pages, p.text[next] = append(p.pages, next), text.String()
		}
		text.Reset()
		next = page{Path: name, Offset: next.Offset + next.Limit}
	}
	for line := range strings.Lines(string(data)) {
		fmt.Fprintf(&text, "%d\t%s", next.Offset+next.Limit, line)
		if next.Limit++; text.Len() > pageBytes {
			flush()
		}
	}
	flush()
	return len(data)
}
