package budget

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
)

// A Change is a set of edits that are made together. Until Apply, it is a dry run.
type Change struct {
	Edits []Edit `json:"edits"`
	// Listed and Unlisted are the files that gain and lose a line in the index.
	Listed   []string `json:"listed"`
	Unlisted []string `json:"unlisted"`

	root string
}

// An Edit rewrites or moves a file. It creates one if From is "", and removes one if To is "".
type Edit struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Links is the number of links and imports that are mended.
	Links int `json:"links"`

	old, text string
	mode      fs.FileMode
}

// Apply makes every edit, or none. New files are written first and old ones
// removed last, each in one step, so even a crash loses no text.
func (c *Change) Apply() error {
	root, err := os.OpenRoot(c.root)
	if err != nil {
		return err
	}
	defer root.Close()

	var steps [3][]step // create, rewrite, remove
	for _, e := range c.Edits {
		if err := e.inspect(root); err != nil {
			return fmt.Errorf("%w; nothing was changed", err)
		}
		if e.From == e.To {
			steps[1] = append(steps[1], step{e.To, &e.old, &e.text, e.mode})
			continue
		}
		if e.To != "" {
			steps[0] = append(steps[0], step{e.To, nil, &e.text, e.mode})
		}
		if e.From != "" {
			steps[2] = append(steps[2], step{e.From, &e.old, nil, e.mode})
		}
	}
	all := slices.Concat(steps[:]...)
	for i, s := range all {
		if err := s.set(root, s.after); err != nil {
			return undo(root, all[:i], fmt.Errorf("changing %s: %w", s.name, err))
		}
	}
	return nil
}

// inspect checks that the files are as they were when the edit was planned, and notes the mode.
func (e *Edit) inspect(root *os.Root) error {
	if _, err := root.Lstat(e.To); err == nil && e.To != e.From {
		return fmt.Errorf("%s exists", e.To)
	}
	if e.mode = cmp.Or(e.mode, 0o644); e.From == "" {
		return nil
	}
	info, err := root.Stat(e.From)
	if err != nil {
		return err
	}
	e.mode = info.Mode().Perm()
	if now, err := root.ReadFile(e.From); err != nil || string(now) != e.old {
		return cmp.Or(err, fmt.Errorf("%s has just been edited", e.From))
	}
	return nil
}

func undo(root *os.Root, done []step, cause error) error {
	for _, s := range slices.Backward(done) {
		// Going on could remove the only copy of a file that failed to come back.
		if err := s.set(root, s.before); err != nil {
			return fmt.Errorf("%w; undoing it stopped at %s: %w", cause, s.name, err)
		}
	}
	return fmt.Errorf("%w; nothing was changed", cause)
}

// A step changes one file. A nil text is its absence.
type step struct {
	name          string
	before, after *string
	mode          fs.FileMode
}

func (s step) set(root *os.Root, text *string) error {
	defer func() {
		for dir := path.Dir(s.name); dir != "."; dir = path.Dir(dir) {
			if info, err := root.Lstat(dir); err == nil && info.IsDir() {
				_ = root.Remove(dir) // only an empty one goes
			}
		}
	}()
	if text == nil {
		return root.Remove(s.name)
	}
	if err := root.MkdirAll(path.Dir(s.name), 0o755); err != nil {
		return err
	}
	temp := path.Join(path.Dir(s.name), ".weir-"+rand.Text())
	file, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, s.mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(*text)
	if err = errors.Join(err, file.Chmod(s.mode), file.Sync(), file.Close()); err == nil {
		err = root.Rename(temp, s.name)
	}
	if err != nil {
		return errors.Join(err, root.Remove(temp))
	}
	return nil
}
