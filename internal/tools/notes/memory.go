package notes

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gofrs/flock"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/textfile"
	"github.com/weir/weir/internal/tools/files"
	"github.com/weir/weir/tokens"
)

// The most tokens in a note, in the file, and in what a conversation is given of it.
const mostInNote, mostInFile, mostSelected = 150, 4000, 600

// A Memory is the path of a Markdown file with a note on each line, which the
// user may edit. Its folder must exist.
type Memory string

//go:embed remember.md
var rememberDescription string

type rememberInput struct {
	Note     string `json:"note"`
	Replaces string `json:"replaces,omitzero" jsonschema:"words of an old note to drop"`
}

// Tool returns the remember tool.
func (m Memory) Tool() agent.Tool { return agent.NewTool("remember", rememberDescription, m.remember) }

func (m Memory) lines() ([]string, error) {
	text, err := textfile.Read(string(m))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	var lines []string
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines, err
}

func (m Memory) remember(_ context.Context, in rememberInput) (agent.Result, error) {
	note := strings.Join(strings.Fields(strings.TrimPrefix(in.Note, "- ")), " ")
	if note == "" && in.Replaces == "" || tokens.Count(note) > mostInNote {
		return agent.Result{}, fmt.Errorf("a note must have between 1 and %d tokens", mostInNote)
	}
	lock := flock.New(string(m) + ".lock")
	if err := lock.Lock(); err != nil {
		return agent.Result{}, err
	}
	defer lock.Close()
	lines, err := m.lines()
	if err != nil {
		return agent.Result{}, err
	}
	had, size := len(lines), tokens.Count(strings.Join(lines, "\n"))
	if in.Replaces != "" {
		if lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, in.Replaces) }); had-len(lines) != 1 {
			return agent.Result{}, fmt.Errorf("%d notes in %s hold those words, and just one must", had-len(lines), m)
		}
	}
	if note != "" && !slices.Contains(lines, "- "+note) {
		lines = append(lines, "- "+note)
	}
	text := strings.Join(lines, "\n")
	if tokens.Count(text) > max(mostInFile, size) {
		return agent.Result{}, fmt.Errorf("the memory is full at %d tokens: read %s, and replace a note that is no longer worth keeping", mostInFile, m)
	}
	if err := files.Put(filepath.Dir(string(m)), filepath.Base(string(m)), []byte(text+"\n"), 0o600); err != nil {
		return agent.Result{}, err
	}
	return agent.Result{Text: fmt.Sprintf("Saved in %s.", m)}, nil
}

// Select returns the notes that fit a small budget, in the file's order, and
// how many it left out. Those that share the rarest words with the task come
// first, and then the newest.
func (m Memory) Select(task string) (chosen []string, left int, err error) {
	notes, err := m.lines()
	notes = slices.DeleteFunc(notes, func(line string) bool { return strings.TrimSpace(line) == "" || line[0] == '#' })
	score := make([]float64, len(notes))
	holders := map[string][]int{}
	var order []int
	for i, note := range slices.Backward(notes) {
		order = append(order, i)
		for _, stem := range stems(note) {
			holders[stem] = append(holders[stem], i)
		}
	}
	for _, stem := range stems(task) {
		for _, i := range holders[stem] {
			score[i] += 1 / float64(len(holders[stem]))
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(score[b], score[a]) })
	room := mostSelected
	for _, i := range order {
		if size := tokens.Count(notes[i]); size <= room {
			room -= size
		} else {
			notes[i], left = "", left+1
		}
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" }), left, err
}

// stems returns the distinct beginnings of text's words, which an English
// ending or a Korean particle doesn't change.
func stems(text string) (all []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		for end := range word {
			if end >= 4 {
				word = word[:end]
				break
			}
		}
		all = append(all, word)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
