// Package markdown finds things in Markdown by their byte offsets, so that a
// caller can change one and leave every other byte alone.
package markdown

import (
	"iter"
	"path"
	"slices"
	"strings"
)

// Is reports whether a file's name says that it is Markdown.
func Is(name string) bool {
	return slices.Contains([]string{".md", ".mdc", ".mdx", ".markdown"}, strings.ToLower(path.Ext(name)))
}

// A Kind is the kind of block that a line belongs to.
type Kind int

// The kinds.
const (
	Prose Kind = iota
	FrontMatter
	Code
	Comment
	HTML
)

// A Line includes its line ending.
type Line struct {
	Text           string
	Number, Offset int
	Kind           Kind
}

// Lines returns every line of text.
func Lines(text string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		_, body := Split(text)
		var line Line
		var b blocks
		for line.Text = range strings.Lines(text) {
			line.Number++
			if line.Kind = FrontMatter; line.Offset >= len(text)-len(body) {
				line.Kind = b.next(strings.TrimPrefix(line.Text, "\ufeff"))
			}
			if !yield(line) {
				return
			}
			line.Offset += len(line.Text)
		}
	}
}

// blocks is what the lines so far have left open.
type blocks struct {
	fence                          string
	comment, html, list, paragraph bool
}

func (b *blocks) next(line string) Kind {
	bare := strings.TrimSpace(strings.TrimLeft(line, " \t>"))
	item := afterBullet(bare)
	paragraph := b.paragraph
	b.paragraph = false
	switch {
	case b.fence != "":
		if strings.HasPrefix(bare, b.fence) && strings.Trim(bare, b.fence[:1]) == "" {
			b.fence = ""
		}
		return Code
	case b.comment:
		b.comment = !strings.Contains(line, "-->")
		return Comment
	case bare == "":
		b.html = false
		return Prose
	case b.html:
		return HTML
	case !paragraph && !b.list && (strings.HasPrefix(line, "    ") || line[0] == '\t'):
		return Code
	}
	b.list = item != bare || b.list && (paragraph || line[0] == ' ' || line[0] == '\t')
	switch b.fence = fenceOf(item); {
	case b.fence != "":
		return Code
	case strings.HasPrefix(bare, "<!--"):
		b.comment = !strings.Contains(line, "-->")
		return Comment
	case opensHTML(bare, paragraph):
		b.html = true
		return HTML
	}
	b.paragraph = bare[0] != '#'
	return Prose
}

// afterBullet returns a line less its list marker, if it has one.
func afterBullet(line string) string {
	marker, rest, _ := strings.Cut(line, " ")
	if number := strings.TrimLeft(marker, "0123456789"); len(marker) == 1 && strings.ContainsAny(marker, "-*+") || number != marker && (number == "." || number == ")") {
		return strings.TrimSpace(rest)
	}
	return line
}

func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

// opensHTML knows the common block tags. Any other tag must stand alone, outside a paragraph.
func opensHTML(line string, paragraph bool) bool {
	if line[0] != '<' {
		return false
	}
	tag := strings.TrimLeft(line, "</")
	tag = strings.ToLower(tag[:strings.IndexAny(tag+">", " />")])
	return slices.Contains([]string{"details", "div", "ol", "p", "section", "summary", "table", "ul"}, tag) ||
		!paragraph && strings.IndexByte(line, '>') == len(line)-1 && !strings.ContainsAny(tag, ":@_")
}

// WithoutComments returns text less the comments that stand as blocks.
func WithoutComments(text string) string {
	if !strings.Contains(text, "<!--") {
		return text
	}
	var kept, comment strings.Builder
	for line := range Lines(text) {
		if line.Kind != Comment {
			kept.WriteString(line.Text)
		} else if _, after, closed := strings.Cut(line.Text, "-->"); !closed {
			comment.WriteString(line.Text)
		} else if comment.Reset(); strings.TrimSpace(after) != "" {
			kept.WriteString(after)
		}
	}
	return kept.String() + comment.String() // one that never closes is text
}

// Plain returns the line with its code spans and comments overwritten by backticks.
func (l Line) Plain() string {
	plain := []byte(l.Text)
	unclosed := map[string]bool{}
	for i := 0; i < len(plain); i++ {
		rest := l.Text[i:]
		opener, closer := "<!--", "-->"
		if rest[0] == '`' {
			opener = rest[:len(rest)-len(strings.TrimLeft(rest, "`"))]
			closer = opener
		} else if !strings.HasPrefix(rest, opener) {
			continue
		}
		length := len(opener)
		if !unclosed[opener] {
			inside, _, closed := strings.Cut(rest[length:], closer)
			if unclosed[opener] = !closed; closed {
				length += len(inside) + len(closer)
			}
		}
		i += copy(plain[i:], strings.Repeat("`", length)) - 1
	}
	return string(plain)
}

// Heading returns the line's level and title, or level 0 if it is no heading.
func (l Line) Heading() (level int, title string) {
	text := strings.TrimPrefix(l.Text, "\ufeff")
	title = strings.TrimLeft(text, "#")
	if level = len(text) - len(title); l.Kind != Prose || level == 0 || level > 6 || !strings.HasPrefix(title, " ") {
		return 0, ""
	}
	return level, strings.TrimSpace(title)
}

// Title returns the first heading of text, or "".
func Title(text string) string {
	for line := range Lines(text) {
		if level, title := line.Heading(); level > 0 {
			return title
		}
	}
	return ""
}

// A Section is a heading and all that is under it.
type Section struct {
	Title, Text string
	Line        int
}

// Sections divides text at the highest level of heading that occurs twice.
func Sections(text string) (sections []Section) {
	var headings []Line
	var count [7]int
	for line := range Lines(text) {
		if level, _ := line.Heading(); level > 0 {
			headings = append(headings, line)
			count[level]++
		}
	}
	top, end := slices.IndexFunc(count[:], func(n int) bool { return n > 1 }), len(text)
	for _, line := range slices.Backward(headings) {
		if level, title := line.Heading(); level <= top {
			sections, end = append(sections, Section{title, text[line.Offset:end], line.Number}), line.Offset
		}
	}
	slices.Reverse(sections)
	return sections
}
