package budget

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
)

// A commit is a source that reads from Git and checks nothing out. What no
// commit holds (ignored files and submodules) comes from the folder, so that it
// never looks like growth.
type commit struct {
	folder
	dirs  map[string][]fs.DirEntry
	blobs map[string]string

	mu      sync.Mutex
	catFile *exec.Cmd
	asks    io.WriteCloser
	answers *bufio.Reader
}

type gitEntry struct {
	name string
	kind fs.FileMode
}

func (e gitEntry) Name() string               { return e.name }
func (e gitEntry) IsDir() bool                { return e.kind.IsDir() }
func (e gitEntry) Type() fs.FileMode          { return e.kind }
func (e gitEntry) Info() (fs.FileInfo, error) { return nil, fs.ErrInvalid }

func git(dir string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stderr = dir, &complaint
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

// unborn reports whether the project is in a repository that has no commit yet.
func (p *Project) unborn() bool {
	commits, err := git(p.root, "rev-list", "--all", "--max-count=1")
	return err == nil && commits == ""
}

// openCommit reads the commit where HEAD left ref, or ref itself if their
// history is missing. The caller closes it.
func openCommit(f folder, ref string) (*commit, error) {
	root := string(f.Dir)
	id, err := git(root, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("found no commit %q to compare with; a shallow clone must fetch it first (%w)", ref, err)
	}
	if fork, err := git(root, "merge-base", id, "HEAD"); err == nil {
		id = fork
	}
	tracked, err := git(root, "ls-tree", "-r", "-z", id)
	if err != nil {
		return nil, err
	}
	ignored, err := git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}

	c := &commit{folder: f, dirs: map[string][]fs.DirEntry{".": nil}, blobs: map[string]string{}}
	for line := range strings.SplitSeq(tracked, "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		if mode, blob, ok := strings.Cut(about, " blob "); ok {
			c.blobs[name] = blob
			c.add(name, map[string]fs.FileMode{"120000": fs.ModeSymlink}[mode])
		} else if name != "" {
			c.borrow(name)
		}
	}
	for name := range strings.SplitSeq(ignored, "\x00") {
		c.borrow(path.Clean(name))
	}
	for _, entries := range c.dirs {
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return c, c.start()
}

func (c *commit) add(name string, kind fs.FileMode) {
	dir := path.Dir(name)
	if _, known := c.dirs[dir]; !known {
		c.add(dir, fs.ModeDir)
	}
	c.dirs[dir] = append(c.dirs[dir], gitEntry{path.Base(name), kind})
}

// borrow lists a file or folder of the working tree, unless the commit has its own.
func (c *commit) borrow(name string) {
	if info, err := os.Lstat(c.Path(name)); err == nil && name != "." && c.blobs[name] == "" && c.dirs[name] == nil {
		c.add(name, info.Mode().Type())
	}
}

func (c *commit) start() (err error) {
	c.catFile = exec.Command("git", "cat-file", "--batch")
	c.catFile.Dir = string(c.Dir)
	if c.asks, err = c.catFile.StdinPipe(); err != nil {
		return err
	}
	answers, err := c.catFile.StdoutPipe()
	if err != nil {
		return err
	}
	c.answers = bufio.NewReader(answers)
	return c.catFile.Start()
}

func (c *commit) close() error { return errors.Join(c.asks.Close(), c.catFile.Wait()) }

func (c *commit) ReadDir(name string) ([]fs.DirEntry, error) {
	if entries, ok := c.dirs[name]; ok {
		return entries, nil
	}
	return c.folder.ReadDir(name)
}

func (c *commit) ReadFile(name string) ([]byte, error) { return c.readSmall(name) }

func (c *commit) readLink(name string) (string, error) {
	if c.blobs[name] == "" {
		return c.folder.readLink(name)
	}
	link, err := c.readSmall(name)
	return string(link), err
}

func (c *commit) readSmall(name string) ([]byte, error) {
	if c.blobs[name] == "" {
		return c.folder.readSmall(name)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Fprintln(c.asks, c.blobs[name])
	header, err := c.answers.ReadString('\n')
	var size int
	if _, bad := fmt.Sscanf(header, c.blobs[name]+" blob %d", &size); err != nil || bad != nil {
		return nil, errors.New("is missing from Git's objects")
	}
	if size > maxFile {
		_, err := c.answers.Discard(size + 1)
		return nil, cmp.Or(err, errHuge)
	}
	data := make([]byte, size+1) // a newline follows
	_, err = io.ReadFull(c.answers, data)
	return data[:size], err
}
