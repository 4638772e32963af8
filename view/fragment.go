package view

import (
	"slices"
	"strings"
)

// A fragment is a run of lines as last known.
type fragment struct {
	// files has several entries if one command printed several.
	files []*file
	lines []line
	// first is the number that its first line had at step read, or 0.
	first, read int
}

type line struct {
	text string
	// seen and edited are the last steps that showed and changed it.
	seen, edited int32
}

func newFragment(step int, files []*file, texts []string, first int) *fragment {
	f := &fragment{files: files, first: first, read: step, lines: make([]line, len(texts))}
	for i, text := range texts {
		f.lines[i] = line{text: text, seen: int32(step)}
	}
	return f
}

func (f *fragment) text() string {
	var b strings.Builder
	for i, l := range f.lines {
		if i > 0 {
			b.WriteByte('\n')
		}
		b.WriteString(l.text)
	}
	return b.String()
}

// learn adds a fragment, and drops the older copies of what it covers.
func (fs *files) learn(fresh *fragment, whole bool) {
	// A line that is long and stands once in the new text places it in the old.
	anchors := make(map[string]int, len(fresh.lines))
	for i, l := range fresh.lines {
		if _, twice := anchors[l.text]; twice {
			anchors[l.text] = -1
		} else if len(strings.TrimSpace(l.text)) >= 12 {
			anchors[l.text] = i
		}
	}
	kept := []*fragment{fresh}
	total := len(fresh.lines)
	for _, old := range slices.Backward(fs.known) {
		rest := []*fragment{old}
		if slices.ContainsFunc(old.files, func(f *file) bool { return slices.Contains(fresh.files, f) }) {
			if rest = old.less(fresh, anchors); whole {
				rest = nil
			}
		}
		for _, f := range slices.Backward(rest) {
			if total += len(f.lines); total <= mostLines {
				kept = append(kept, f)
			}
		}
	}
	slices.Reverse(kept)
	fs.known = kept
}

// less returns what is left of f outside fresh, to which it hands on the
// record of its edits.
func (f *fragment) less(fresh *fragment, anchors map[string]int) (rest []*fragment) {
	from, to := -1, -1
	previous := -2
	for i, l := range f.lines {
		j, ok := anchors[l.text]
		if !ok || j < 0 {
			continue
		}
		// One line alike may be a coincidence; its neighbour agreeing is not.
		agrees := len(fresh.lines) == 1 || len(f.lines) == 1 ||
			i > 0 && j > 0 && f.lines[i-1].text == fresh.lines[j-1].text ||
			i+1 < len(f.lines) && j+1 < len(fresh.lines) && f.lines[i+1].text == fresh.lines[j+1].text
		if !agrees || j < previous || from >= 0 && i-from > 2*len(fresh.lines) {
			continue
		}
		if from < 0 {
			from = max(0, i-j)
		}
		to, previous = min(len(f.lines), i+len(fresh.lines)-j), j
		fresh.lines[j].edited = max(fresh.lines[j].edited, l.edited)
	}
	if from < 0 {
		// The same lines with other text: the file changed behind the agent's back.
		if f.first > 0 && fresh.first > 0 && fresh.files[0].changed <= f.read &&
			min(f.first+len(f.lines), fresh.first+len(fresh.lines))-max(f.first, fresh.first) > 5 {
			return nil
		}
		return []*fragment{f}
	}
	if from > 0 {
		rest = append(rest, &fragment{f.files, f.lines[:from:from], f.first, f.read})
	}
	if to < len(f.lines) {
		after := &fragment{f.files, f.lines[to:], 0, f.read}
		if f.first > 0 {
			after.first = f.first + to
		}
		rest = append(rest, after)
	}
	return rest
}

// change applies an edit to the known text of f.
func (fs *files) change(step int, f *file, c Change) {
	shows := func(k *fragment) bool { return slices.Contains(k.files, f) }
	switch {
	case c.Kind == Written:
		fresh := newFragment(step, []*file{f}, strings.Split(strings.TrimSuffix(c.Text, "\n"), "\n"), 1)
		fs.learn(fresh, true)
	case c.Kind == Altered:
		// The path may be a folder, or another spelling of a file that is known.
		fs.known = slices.DeleteFunc(fs.known, func(k *fragment) bool {
			return shows(k) || strings.Contains("/"+k.files[0].path+"/", "/"+strings.TrimPrefix(c.Path, "/")+"/")
		})
	case c.Old != "":
		applied, seen := false, step
		for _, k := range slices.Backward(fs.known) {
			if shows(k) && (c.All || !applied) {
				found, oldest := k.replace(step, c)
				applied, seen = applied || found, min(seen, oldest)
			}
		}
		if fs.quoted.add(step); step-seen > 8 {
			fs.recalled.add(step)
		}
		if !applied { // the edit itself shows the lines that it replaces
			fresh := newFragment(step, []*file{f}, strings.Split(c.Old, "\n"), 0)
			fs.learn(fresh, false)
			fresh.replace(step, c)
		}
	}
}

// replace makes the edit if f holds its old text. oldest is the earliest step
// in which one of the replaced lines was last seen.
func (f *fragment) replace(step int, c Change) (found bool, oldest int) {
	oldest = step
	text := f.text()
	var lines []line
	done, offset := 0, 0 // lines and bytes of the old text that are dealt with
	for offset <= len(text) && (c.All || !found) {
		at := strings.Index(text[offset:], c.Old)
		if at < 0 {
			break
		}
		start := offset + strings.LastIndexByte(text[offset:offset+at], '\n') + 1
		end := offset + at + len(c.Old)
		end += strings.IndexByte(text[end:]+"\n", '\n')
		before := done + strings.Count(text[offset:start], "\n")
		count := 1
		if c.All {
			count = -1
		}
		fresh := newFragment(step, nil, strings.Split(strings.Replace(text[start:end], c.Old, c.Text, count), "\n"), 0)
		for i := range fresh.lines {
			fresh.lines[i].edited = int32(step)
		}
		lines = append(append(lines, f.lines[done:before]...), fresh.lines...)
		done, offset, found = before+strings.Count(text[start:end], "\n")+1, end+1, true
		for _, l := range f.lines[before:done] {
			oldest = min(oldest, int(l.seen))
		}
	}
	if found {
		f.lines = append(lines, f.lines[done:]...)
	}
	return found, oldest
}
