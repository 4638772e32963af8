package logs

import (
	"bytes"
)

// skim reads a line of Claude Code's for totals alone. It passes over
// results and replies unread, and so notices only damage to a line's structure.
func (c *claudeReader) skim(r record) {
	_, first, _ := bytes.Cut(r.raw, []byte(`"type":"`)) // the line's own, or else its message's
	billsNothing := bytes.HasPrefix(first, []byte(`user"`)) || bytes.HasPrefix(first, []byte(`progress"`))
	if billsNothing && bytes.HasSuffix(bytes.TrimSpace(r.raw), []byte("}")) {
		return
	}
	var kind, subtype, id, model, usage []byte
	aside := false
	whole := members(r.raw, func(depth int, name, value []byte) {
		switch {
		case depth == 2 && string(name) == "id":
			id = value
		case depth == 2 && string(name) == "model":
			model = value
		case depth == 2 && string(name) == "usage":
			usage = value
		case depth == 2:
		case string(name) == "type":
			kind = value
		case string(name) == "subtype":
			subtype = value
		case string(name) == "isSidechain":
			aside = aside || string(value) == "true" && !c.subagent
		case string(name) == "parent_tool_use_id":
			aside = aside || string(value) != "null"
		}
	})
	m := claudeResponse{ID: string(bytes.Trim(id, `"`)), Model: string(bytes.Trim(model, `"`))}
	switch {
	case !whole:
		c.skip(r, torn)
	case string(kind) != `"assistant"`:
		if bytes.HasSuffix(subtype, []byte(`compact_boundary"`)) && !aside {
			c.cut(Compaction)
		}
	case m.ID != "" && m.ID == c.lastID && bytes.Equal(usage, c.lastUsage):
	case usage == nil || c.decode(r, usage, &m.Usage):
		c.lastID, c.lastUsage = m.ID, usage
		c.bill(m, stamp{}, aside)
	}
}

// members visits those of a line's object, at depth 1, and of its "message", at
// depth 2. It reports whether the line is one object whose strings and brackets
// close. It checks nothing else, which makes it several times faster than a decoder.
func members(line []byte, visit func(depth int, name, value []byte)) bool {
	var names [3][]byte
	var starts [3]int
	var text []byte
	depth := 0
	for i := 0; i < len(line); i++ {
		wanted := depth == 1 || depth == 2 && string(names[1]) == "message"
		switch b := line[i]; b {
		case '"':
			end := closingQuote(line, i+1)
			if end < 0 {
				return false
			}
			text, i = line[i+1:end], end
		case ':':
			if wanted {
				names[depth], starts[depth] = text, i+1
			}
		case '{', '[':
			depth++
		case ',', '}', ']':
			if wanted && names[depth] != nil {
				visit(depth, names[depth], bytes.TrimSpace(line[starts[depth]:i]))
				names[depth] = nil
			}
			if b != ',' {
				if depth--; depth <= 0 {
					return depth == 0 && len(bytes.TrimSpace(line[i+1:])) == 0
				}
			}
		}
	}
	return false
}

// closingQuote returns the offset of the first quote from i on that isn't escaped, or -1.
func closingQuote(line []byte, i int) int {
	for {
		n := bytes.IndexByte(line[i:], '"')
		if n < 0 {
			return -1
		}
		i += n
		slashes := 0
		for line[i-slashes-1] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
		i++
	}
}
