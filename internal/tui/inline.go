package tui

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/weir/weir/internal/term"
)

// spans parses emphasis, code and links. HTML stays text, since a model's <T> is seldom a tag.
var spans = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 1)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewEmphasisParser(), 3),
		),
	)
})

// inline styles one line of Markdown, on top of a look.
func inline(p page, look term.Look, line string) string {
	s := styler{page: p, source: []byte(strings.TrimSpace(line))}
	s.children(spans().Parse(text.NewReader(s.source)), look)
	return s.String()
}

type styler struct {
	strings.Builder
	page   page
	source []byte
}

func (s *styler) add(look term.Look, text string) {
	s.WriteString(s.page.In(term.Look(strings.TrimPrefix(string(look), ";")), safe(text)))
}

func (s *styler) children(parent ast.Node, look term.Look) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Text:
			value := n.Value(s.source)
			if !n.IsRaw() {
				value = util.UnescapePunctuations(value)
			}
			s.add(look, string(value))
		case *ast.CodeSpan:
			s.code(n, look)
		case *ast.Emphasis:
			s.children(n, look+";"+[...]term.Look{1: italic, 2: term.Bold}[n.Level])
		case *ast.Link:
			s.link(n, look, n.Destination)
		case *ast.Image:
			s.link(n, look, n.Destination)
		default:
			s.children(n, look)
		}
	}
}

// code keeps its backticks where there is no colour to stand for them.
func (s *styler) code(n ast.Node, look term.Look) {
	tick := "`"
	if s.page.Style {
		tick = ""
	}
	s.WriteString(tick)
	s.children(n, look+";"+term.Cyan)
	s.WriteString(tick)
}

// link always shows where it leads.
func (s *styler) link(n ast.Node, look term.Look, to []byte) {
	s.children(n, look+";"+underline)
	s.add(term.Dim, " ("+string(to)+")")
}
