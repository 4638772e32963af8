package view

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const beginPatch = "*** Begin Patch"

// patch reads the patch format of OpenAI's models, each hunk as an edit.
func (a *Act) patch(dir, text string) {
	var c Change
	var old, added []string
	flush := func() {
		if c.Old, c.Text = strings.Join(old, "\n"), strings.Join(added, "\n"); c.Path != "" && c.Old != c.Text {
			a.Changes = append(a.Changes, c)
		}
		old, added = nil, nil
	}
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case strings.HasPrefix(line, "*** "):
			flush()
			verb, file, _ := strings.Cut(line[4:], ": ")
			switch file = resolve(dir, file); verb {
			case "Update File":
				c = Change{Path: file}
			case "Add File":
				c = Change{Path: file, Kind: Written}
			case "Delete File":
				a.Changes = append(a.Changes, Change{Path: file, Kind: Altered})
			case "Move to":
				a.Changes = append(a.Changes, Change{Path: c.Path, Kind: Altered})
				c.Path = file
			case "End Patch":
				c = Change{}
			}
		case strings.HasPrefix(line, "@@"):
			flush()
		case strings.HasPrefix(line, "-"):
			old = append(old, line[1:])
		case strings.HasPrefix(line, "+"):
			added = append(added, line[1:])
		default:
			line = strings.TrimPrefix(line, " ")
			old, added = append(old, line), append(added, line)
		}
	}
	flush()
}

// script reads a free-text input: a bare patch, or JavaScript whose string
// literals hold commands and patches.
func (a *Act) script(code string) {
	if strings.HasPrefix(strings.TrimSpace(code), beginPatch) {
		a.patch("", code)
		return
	}
	var commands []string
	dir := ""
	for i := 0; i < len(code); {
		start := strings.IndexAny(code[i:], "\"'`")
		if start < 0 {
			break
		}
		before := suffix(code[:i+start], 40)
		text, n := literal(code[i+start:], strings.HasSuffix(before, "String.raw"))
		i += start + n
		switch key := propertyName().FindStringSubmatch(before); {
		case key != nil && key[1] == "workdir":
			dir = text
		case key != nil:
			commands = append(commands, text)
		case strings.Contains(text, beginPatch):
			a.patch("", text)
		}
	}
	if commands != nil {
		a.shell(dir, strings.Join(commands, "\n"))
	}
}

var propertyName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(cmd|command|workdir)["']?\s*[:=]\s*$`)
})

// literal decodes the JavaScript string that code starts with, and returns its length.
func literal(code string, raw bool) (text string, n int) {
	quote, rest := code[0], code[1:]
	var b strings.Builder
	for rest != "" && rest[0] != quote && (rest[0] != '\n' || quote == '`') {
		if rest[0] != '\\' || len(rest) == 1 {
			b.WriteByte(rest[0])
			rest = rest[1:]
			continue
		}
		switch r, _, after, err := strconv.UnquoteChar(rest, 0); {
		case raw:
			b.WriteString(rest[:2])
			rest = rest[2:]
		case err != nil: // JavaScript keeps the character of an unknown escape
			b.WriteByte(rest[1])
			rest = rest[2:]
		default:
			b.WriteRune(r)
			rest = after
		}
	}
	return b.String(), min(len(code), len(code)-len(rest)+1)
}
