package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/weir/weir/internal/sandbox"
)

// Writable returns a real path as the arguments of [Put], if the policy lets it be written.
func Writable(p sandbox.Policy, file string) (top, name string, err error) {
	top = p.Workspace
	name, ok := Within(top, file)
	if !ok {
		top = p.Scratch
		name, _ = Within(top, file) // the policy allows no third folder
	}
	return top, name, p.CanWrite(file)
}

// Put sets the content of a slash-separated name in a folder, or removes it if
// data is nil. No reader sees a part of the file. mode is for a new one.
func Put(top, name string, data []byte, mode fs.FileMode) error {
	dir, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer dir.Close()
	folders, base := path.Split(name)
	for folder := range strings.FieldsFuncSeq(folders, func(r rune) bool { return r == '/' }) {
		if dir, err = enter(dir, folder); err != nil {
			return err
		}
		defer dir.Close()
	}
	if data == nil {
		return dir.Remove(base)
	}
	return replace(dir, base, data, mode)
}

// enter opens a folder, making it if need be. A Root follows symlinks that stay
// inside it, and a background command could plant one after the policy's check.
func enter(parent *os.Root, name string) (*os.Root, error) {
	if err := parent.Mkdir(name, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	opened, _ := dir.Stat(".") // after an error they are not the same
	if named, _ := parent.Lstat(name); !os.SameFile(opened, named) {
		dir.Close()
		return nil, fmt.Errorf("%s has become a symlink", dir.Name())
	}
	return dir, nil
}

func replace(dir *os.Root, name string, data []byte, mode fs.FileMode) error {
	old, _ := dir.Lstat(name) // nil for a new file
	switch {
	case old != nil && !old.Mode().IsRegular():
		return fmt.Errorf("%s is a broken symlink, or not a regular file", name)
	case old != nil && old.Mode()&0o200 == 0: // a rename would get round that
		return fmt.Errorf("%s is read-only", name)
	}
	temporary := ".weir-" + rand.Text()
	f, err := dir.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if old != nil {
		err = f.Chmod(old.Mode())
	}
	if err == nil {
		_, err = f.Write(data)
	}
	if err = cmp.Or(err, f.Close()); err == nil {
		err = dir.Rename(temporary, name)
	}
	if err != nil {
		err = errors.Join(err, dir.Remove(temporary))
	}
	return err
}
