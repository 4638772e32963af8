package view

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/wire"
)

// A Section is one block of a step as plain text, whole and unescaped.
type Section struct {
	Title, Text string
	// Result is its position among the step's results, from 1, or 0 if it is none.
	Result int
	// File and Data are set for what is saved apart, such as an image.
	File string
	Data []byte
}

// Sections returns the step for grep and for reading.
func (s Step) Sections() (all []Section) {
	results, files := 0, 0
	var add func(role wire.Role, b wire.Block)
	add = func(role wire.Role, b wire.Block) {
		section := Section{Title: string(role), Text: b.Text}
		switch b.Kind {
		case wire.Thinking:
			if section.Title = "reasoning"; b.Text == "" {
				return
			}
		case wire.Call:
			section = Section{Title: "call " + b.Name, Text: callText(b.Text)}
		case wire.Result:
			results++
			if section.Title, section.Result = fmt.Sprintf("result %d", results), results; b.IsError {
				section.Title += " (error)"
			}
		case wire.Media, wire.Standing, wire.Other:
			section = Section{Title: "other", Text: b.JSON()}
			if data, err := base64.StdEncoding.DecodeString(b.Data); err == nil && len(data) > 0 {
				files++
				name := fmt.Sprintf("step-%d-attachment-%d.%s", s.N, files, extension(b.MIME))
				section = Section{Title: "attachment " + name, File: name, Data: data}
			}
		}
		all = append(all, section)
		for _, part := range b.Parts {
			add(role, part)
		}
	}
	for role, b := range blocks(slices.Concat(s.Reply, s.Back)) {
		add(role, b)
	}
	return all
}

// Transcribe appends the step to w: a line with its number, then each section
// under a line with its title. It returns the sections.
func (s Step) Transcribe(w *bytes.Buffer) []Section {
	fmt.Fprintf(w, "=== step %d ===\n", s.N)
	sections := s.Sections()
	for _, section := range sections {
		w.WriteString("--- " + section.Title + " ---\n")
		if w.WriteString(section.Text); section.Text != "" && !strings.HasSuffix(section.Text, "\n") {
			w.WriteByte('\n')
		}
	}
	return sections
}

// stepsFile names the file that holds the steps that one cut hid.
func stepsFile(from, to int) string { return fmt.Sprintf("steps-%d-%d.txt", from, to) }

// Files returns what a way back through files holds of steps: their text, in
// a file for each cut that ends among them, and their attachments. ends holds
// the Hidden of every cut of the history.
func (l *Ledger) Files(steps []Step, ends []int) (files []Section) {
	earlier := ""
	for i, to := range ends {
		from := 1
		if i > 0 {
			from = ends[i-1] + 1
		}
		if first := steps[0].N; from >= first {
			files = append(files, l.transcript(steps[from-first:to-first+1], earlier)...)
		}
		earlier = stepsFile(from, to)
	}
	return files
}

// transcript starts the file with its contents, for an agent that can read but not grep.
func (l *Ledger) transcript(steps []Step, earlier string) (files []Section) {
	var contents, text bytes.Buffer
	fmt.Fprintf(&contents, "Contents. The steps before these are in %s.\n", cmp.Or(earlier, "no file"))
	size := 0
	for _, e := range l.steps[steps[0].N:][:len(steps)] {
		size += 4 * e.tokens
	}
	text.Grow(size)
	line := len(steps) + 2
	for _, s := range steps {
		fmt.Fprintf(&contents, "line %d: step %s\n", line, oneLine(l.steps[s.N].line, 80))
		before := text.Len()
		files = append(files, slices.DeleteFunc(s.Transcribe(&text), func(s Section) bool { return s.File == "" })...)
		line += bytes.Count(text.Bytes()[before:], []byte("\n"))
	}
	name := stepsFile(steps[0].N, steps[len(steps)-1].N)
	return append(files, Section{File: name, Data: append(contents.Bytes(), text.Bytes()...)})
}

func callText(input string) string {
	parts := wire.Args(input)
	if parts == nil {
		return input
	}
	var b strings.Builder
	for _, p := range parts {
		separator := ": "
		if strings.Contains(p.Value, "\n") {
			separator = ":\n"
		}
		b.WriteString(p.Name + separator + p.Value + "\n")
	}
	return b.String()
}

// extension never takes a name from the message itself, which could hold a path.
func extension(mime string) string {
	for _, known := range []string{"png", "jpeg", "gif", "webp", "pdf"} {
		if strings.HasSuffix(mime, "/"+known) {
			return known
		}
	}
	return "bin"
}
