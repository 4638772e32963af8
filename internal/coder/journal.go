package coder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"github.com/weir/weir/internal/tools/files"
	"github.com/weir/weir/wire"
)

// The agent's files in a conversation's folder, which go when it is forgotten.
const (
	journalName = "agent.jsonl"
	// copiesName holds, by version, each file as it was before a prompt changed it.
	copiesName = "before"
	// rewoundName holds, by path, what the latest rewind of each file replaced.
	rewoundName = "rewound"
)

// A record is a line of the journal.
type record struct {
	Model  *modelRecord  `json:"model,omitzero"`
	Prompt *promptRecord `json:"prompt,omitzero"`
	Change *change       `json:"change,omitzero"`
	// The model has seen this Version of the file at Saw.
	Saw     string `json:"saw,omitzero"`
	Version string `json:"version,omitzero"`
	// Told is the version of an instruction that it was given.
	Told string `json:"told,omitzero"`
}

type promptRecord struct {
	Text string `json:"text"`
	// Mark is the history before it, in the conversation where it was first given.
	Conversation string `json:"conversation"`
	Dialect      string `json:"dialect"`
	Mark         string `json:"mark"`
}

// A change is from one [files.Version] of a file to another.
type change struct {
	Path   string      `json:"path"`
	Before string      `json:"before"`
	After  string      `json:"after"`
	Mode   fs.FileMode `json:"mode,omitzero"`
}

// A turn is a prompt and the changes made for it.
type turn struct {
	*promptRecord
	// offset is where its record starts.
	offset  int
	changes []change
}

// A journal holds what the agent must know of a conversation beyond its log.
// While it is open no other process may have it. It is safe for concurrent use.
type journal struct {
	dir string

	mu       sync.Mutex
	lock     *flock.Flock
	file     *os.File
	warnings []string
	state
}

// state is what the records add up to.
type state struct {
	size  int
	model modelRecord
	turns []turn
	seen  map[string]string
	told  map[string]bool
}

func newJournal(dir string) *journal {
	empty, _ := parseJournal(nil) // it has no line to be wrong
	return &journal{dir: dir, state: empty}
}

// parseJournal passes over a last line with no newline, which a crash tore.
func parseJournal(data []byte) (state, error) {
	s := state{seen: map[string]string{}, told: map[string]bool{}}
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		var r record
		if err := json.Unmarshal(line, &r, wire.Lenient); err != nil {
			return s, fmt.Errorf("damaged at byte %d: %w", s.size, err)
		}
		s.apply(r, len(line))
	}
	return s, nil
}

func (s *state) apply(r record, size int) {
	if r.Model != nil {
		s.model = *r.Model
	}
	switch last := len(s.turns) - 1; {
	case r.Prompt != nil:
		s.turns = append(s.turns, turn{promptRecord: r.Prompt, offset: s.size})
	case r.Change != nil && last >= 0:
		s.turns[last].changes = append(s.turns[last].changes, *r.Change)
	case r.Saw != "":
		s.seen[r.Saw] = r.Version
	case r.Told != "":
		s.told[r.Told] = true
	}
	s.size += size
}

func (j *journal) path() string { return filepath.Join(j.dir, journalName) }

// open takes the journal on disk, making it if need be.
func (j *journal) open() error {
	if j.file != nil {
		return nil
	}
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return err
	}
	j.lock = flock.New(j.path() + ".lock")
	if free, err := j.lock.TryLock(); err != nil || !free {
		return errors.Join(err, fmt.Errorf("conversation %s is open in another weir", filepath.Base(j.dir)))
	}
	file, err := os.OpenFile(j.path(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	j.file = file
	return j.reload()
}

func (j *journal) reload() error {
	data, err := os.ReadFile(j.path())
	if err == nil {
		j.state, err = parseJournal(data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", j.path(), err)
	}
	return nil
}

func (j *journal) close() {
	if j != nil && j.lock != nil {
		j.file.Close()
		j.lock.Close()
	}
}

// add writes over a torn line. What may be left of that has no newline, so it never counts.
func (j *journal) add(r record) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	line, err := json.Marshal(r, wire.Lenient)
	if err == nil {
		err = j.open()
	}
	if err == nil {
		_, err = j.file.WriteAt(append(line, '\n'), int64(j.size))
	}
	if err == nil {
		j.apply(r, len(line)+1)
	}
	return err
}

// note adds a record that the work can go on without.
func (j *journal) note(r record) {
	if err := j.add(r); err != nil {
		j.warn("the journal is behind", err)
		j.mu.Lock()
		defer j.mu.Unlock()
		j.apply(r, 0)
	}
}

func (j *journal) warn(what string, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.warnings = append(j.warnings, what+": "+err.Error())
}

// troubles takes the warnings that have come since it was last called.
func (j *journal) troubles() (warnings []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	warnings, j.warnings = j.warnings, nil
	return warnings
}

func (j *journal) lastSeen(path string) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.seen[path]
}

func (j *journal) saw(path, version string) {
	if j.lastSeen(path) != version {
		j.note(record{Saw: path, Version: version})
	}
}

// tell reports whether an instruction is new, and notes that it no longer is.
func (j *journal) tell(version string) bool {
	j.mu.Lock()
	told := j.told[version]
	j.mu.Unlock()
	if !told {
		j.note(record{Told: version})
	}
	return !told
}

// change notes a change, after keeping the content before it if that is known
// and a rewind could need it. Calls must not overlap.
func (j *journal) change(c change, before []byte) error {
	first := len(j.turns) > 0 && !slices.ContainsFunc(j.turns[len(j.turns)-1].changes, func(o change) bool { return o.Path == c.Path })
	if first && before != nil {
		if err := files.Put(j.dir, copiesName+"/"+c.Before, before, 0o600); err != nil {
			return err
		}
	}
	return j.add(record{Change: &c})
}

// copy returns the content of a version, or nil for no file.
func (j *journal) copy(version string) ([]byte, error) {
	if version == "" {
		return nil, nil
	}
	data, err := os.ReadFile(filepath.Join(j.dir, copiesName, filepath.Base(version)))
	if err == nil && files.Version(data) != version {
		err = errors.New("its copy is damaged")
	}
	return data, err
}

// fork returns a journal in dir with the records before an offset.
func (j *journal) fork(dir string, offset int) (*journal, error) {
	fork := newJournal(dir)
	if offset == 0 {
		return fork, nil
	}
	data, err := os.ReadFile(j.path())
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		err = files.Put(dir, journalName, data[:min(offset, len(data))], 0o600)
	}
	if err != nil {
		return nil, err
	}
	copies, _ := os.ReadDir(filepath.Join(j.dir, copiesName)) // a rewind names what is missing
	for _, c := range copies {
		if data, err := j.copy(c.Name()); err == nil {
			if err := files.Put(dir, copiesName+"/"+c.Name(), data, 0o600); err != nil {
				return nil, err
			}
		}
	}
	return fork, fork.open()
}

// truncate drops the records from an offset on.
func (j *journal) truncate(offset int) error {
	if err := j.file.Truncate(int64(offset)); err != nil {
		return err
	}
	return j.reload()
}
