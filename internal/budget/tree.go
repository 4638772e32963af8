package budget

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weir/weir/internal/textfile"
	"github.com/weir/weir/internal/walk"
)

// maxFile is the size of the largest document, in bytes.
const maxFile = 16 << 20

// Why a path gives no text. Each completes a sentence about the path.
var (
	errMissing = errors.New("does not exist")
	errOutside = errors.New("leads outside the repository")
	errLoop    = errors.New("is a loop of symlinks")
	errNotFile = errors.New("is not a file")
	errBinary  = errors.New("is a binary file")
	errHuge    = errors.New("is over the limit of 16 MiB")
)

// A source is the project's folder or one of its commits.
type source interface {
	walk.Source
	readLink(name string) (string, error)
	// readSmall refuses a file of more than maxFile bytes.
	readSmall(name string) ([]byte, error)
}

type folder struct{ walk.Dir }

func (f folder) readLink(name string) (string, error) { return os.Readlink(f.Path(name)) }

func (f folder) readSmall(name string) ([]byte, error) {
	if info, err := os.Stat(f.Path(name)); err == nil && info.Size() > maxFile {
		return nil, errHuge
	}
	return f.ReadFile(name)
}

// A tree follows a source's symlinks itself, so that none leads outside and
// names match by case on every system.
type tree struct {
	source
	root     string
	listings map[string][]fs.DirEntry
}

func (t *tree) list(dir string) []fs.DirEntry {
	if _, ok := t.listings[dir]; !ok {
		t.listings[dir], _ = t.ReadDir(dir) // the walk names the folders that can't be read
	}
	return t.listings[dir]
}

// resolve returns name's path without symlinks, and the type of what is there.
// An absolute name is a path on this machine.
func (t *tree) resolve(name string) (target string, kind fs.FileMode, err error) {
	target, kind = ".", fs.ModeDir
	for hops := 0; name != ""; {
		if path.IsAbs(name) || filepath.IsAbs(name) {
			rest, inside := strings.CutPrefix(filepath.ToSlash(name)+"/", filepath.ToSlash(t.root)+"/")
			if !inside {
				return "", 0, errOutside
			}
			target, name = ".", "./"+rest
		}
		part, rest, _ := strings.Cut(name, "/")
		name = strings.TrimLeft(rest, "/")
		next := path.Join(target, part)
		switch entries := t.list(target); {
		case next == "..":
			return "", 0, errOutside
		case part == "." || part == "..":
			target, kind = next, fs.ModeDir
		default:
			i, found := slices.BinarySearchFunc(entries, part, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
			if !found {
				return "", 0, errMissing
			}
			if kind = entries[i].Type(); kind != fs.ModeSymlink {
				target = next
				continue
			}
			link, err := t.readLink(next)
			if hops++; err != nil || hops > 40 {
				return "", 0, errLoop
			}
			name = filepath.ToSlash(link) + "/" + name
		}
	}
	return target, kind, nil
}

// entries lists a folder, which may be behind symlinks.
func (t *tree) entries(dir string) []fs.DirEntry {
	if target, kind, err := t.resolve(dir); err == nil && kind.IsDir() {
		return t.list(target)
	}
	return nil
}

// has reports whether name's folder lists it, even as a broken symlink.
func (t *tree) has(name string) bool {
	base := path.Base(name)
	return slices.ContainsFunc(t.entries(path.Dir(name)), func(e fs.DirEntry) bool { return e.Name() == base })
}

// text reads a resolved file, with the same result for any line ending. It is safe for concurrent use.
func (t *tree) text(target string) (string, error) {
	data, err := t.readSmall(target)
	if err == nil {
		data, err = textfile.Decode(data)
	}
	if failed := (*fs.PathError)(nil); errors.As(err, &failed) {
		err = errors.New("can't be read: " + failed.Err.Error())
	}
	if err == nil && slices.Contains(data[:min(len(data), 8000)], 0) {
		err = errBinary
	}
	if err != nil {
		return "", err
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n"), nil
}

// within reports whether name is dir or is under it.
func within(name, dir string) bool {
	return dir == "." || strings.HasPrefix(name, dir) && (len(name) == len(dir) || name[len(dir)] == '/')
}

// lineage returns the folders from the root down to dir.
func lineage(dir string) []string {
	if dir == "." {
		return []string{"."}
	}
	return append(lineage(path.Dir(dir)), dir)
}

// relative returns the way from a folder to name.
func relative(dir, name string) string {
	way, _ := filepath.Rel(dir, name) // both start at the root
	return filepath.ToSlash(way)
}
