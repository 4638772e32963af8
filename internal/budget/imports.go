package budget

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir/internal/markdown"
)

// maxImports is the most that one agent's documents may follow.
const maxImports = 10_000

// A mention is an @path, which is an import if the path is a file's.
type mention struct {
	written      string // after the @
	offset, line int
}

func (m mention) path() string { return strings.ReplaceAll(m.written, `\ `, " ") }

// lazyRegexp keeps the compiling out of the program's start.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var claudeMention = lazyRegexp("(?:^\ufeff?|[\\s|>\\[`])[*_]*@([\\w.~/-](?:\\\\ |[^\\s#*|\\]`])*)")

// claudeMentions finds those at the start of a word of prose, emphasis or link text.
func claudeMentions(text string) (found []mention) {
	for line := range markdown.Lines(text) {
		if line.Kind != markdown.Prose || !strings.Contains(line.Text, "@") {
			continue
		}
		for _, match := range claudeMention().FindAllStringSubmatchIndex(line.Plain(), -1) {
			found = append(found, mention{line.Text[match[2]:match[3]], line.Offset + match[2], line.Number})
		}
	}
	return found
}

// unpunctuated drops the punctuation that ends a sentence, unless a file's name has it.
func (p *Project) unpunctuated(dir string, m mention) mention {
	if !p.has(path.Join(dir, m.path())) {
		m.written = strings.TrimRight(m.written, `.,;:!?)"'_`)
	}
	return m
}

// geminiMentions finds those after white space. For Gemini, code is whatever lies between equal runs of backticks.
func geminiMentions(text string) (found []mention) {
	line := 1
	for i, code := 0, 0; i < len(text); i++ {
		switch rest := text[i+1:]; {
		case text[i] == '\n':
			line++
		case i < code:
		case text[i] == '`':
			code = i + codeLength(text[i:])
		case text[i] == '@' && (i == 0 || strings.IndexByte(" \t\n", text[i-1]) >= 0) && rest != "" && (rest[0] == '.' || rest[0] == '/' || (rest[0]|' ')-'a' < 26):
			if end := strings.IndexAny(rest, " \t\r\n"); end >= 0 {
				rest = rest[:end]
			}
			found = append(found, mention{rest, i + 1, line})
		}
	}
	return found
}

// codeLength measures the code at the start of text, by the longest opener that is closed.
func codeLength(text string) int {
	opening := text[:min(len(text), 16)]
	for n := len(opening) - len(strings.TrimLeft(opening, "`")); n > 0; n-- {
		if inside := strings.Index(text[n:], text[:n]); inside >= 0 {
			return inside + 2*n
		}
	}
	return 0
}

// follow opens what d imports, relative to dir. It returns nil, and warns
// unless the mention is more likely a person or a package, if there is nothing to load.
func (l *loader) follow(d *Doc, dir string, m mention, maxDepth int) *Doc {
	name := m.path()
	if !path.IsAbs(name) {
		name = path.Join(dir, name)
	}
	target, text, err := l.read(name)
	if strings.HasPrefix(m.written, "~/") {
		err = errOutside
	}
	complain := func(rule, problem string) *Doc {
		l.warn(rule, d.Path, m.line, "%s:%d imports %s, which %s.", d.Path, m.line, m.written, problem)
		return nil
	}
	switch chain := d.chain(); {
	case covers(l.Settings.Files.Ignore, name) || errors.Is(err, errNotFile):
		return nil
	case errors.Is(err, errHuge):
		l.skip(name, err)
		return nil
	case errors.Is(err, errMissing) && !looksLikeFile(m.written):
		return nil
	case err != nil:
		return complain("import", err.Error())
	case slices.ContainsFunc(chain, func(link *Doc) bool { return link.target == target }):
		return complain("import-cycle", "makes a cycle of imports")
	case len(chain) > maxDepth:
		return complain("import-depth", fmt.Sprintf("%s skips: it follows %d levels of imports", l.agent.title, maxDepth))
	}
	if l.imports++; l.imports > maxImports {
		if l.imports == maxImports+1 {
			l.skip(d.chain()[0].Path, errors.New("leads to over 10,000 imports, the limit"))
		}
		return nil
	}
	if path.IsAbs(name) {
		name = target
	}
	next := *d
	next.Path, next.target, next.Text, next.importer, next.line = name, target, text, d, m.line
	next.Why = fmt.Sprintf("imported by %s:%d", d.Path, m.line)
	return &next
}

func looksLikeFile(written string) bool {
	return strings.HasPrefix(written, "./") || markdown.Is(written) ||
		slices.Contains([]string{".txt", ".json", ".yaml", ".yml", ".toml", ".rst"}, path.Ext(written))
}

// chain returns the imports that lead to d, from the file that the agent found by itself.
func (d *Doc) chain() []*Doc {
	if d == nil {
		return nil
	}
	return append(d.importer.chain(), d)
}
