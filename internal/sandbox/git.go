package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// gitGuards returns the guards of a .git, which is a folder or a file that points to one.
func gitGuards(path string) []string {
	text, err := os.ReadFile(regular(path))
	if err != nil {
		return folderGuards(path)
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:"))
	return append(folderGuards(from(filepath.Dir(path), target)), path)
}

// regular returns path if it is a plain file, and otherwise "": reading a pipe would never end.
func regular(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return path
}

// folderGuards covers a Git folder and those of its worktrees and submodules.
func folderGuards(dir string) (paths []string) {
	// commondir moves the other three to a folder of its choice.
	for _, name := range []string{"config", "config.worktree", "hooks", "commondir"} {
		paths = append(paths, from(dir, name))
	}
	// A hook may be a link to a script in the work tree.
	hooks, _ := os.ReadDir(from(dir, "hooks"))
	for _, hook := range hooks {
		if hook.Type() == os.ModeSymlink {
			paths = append(paths, from(from(dir, "hooks"), hook.Name()))
		}
	}
	return slices.Concat(paths, nestedGuards(from(dir, "worktrees")), nestedGuards(from(dir, "modules")))
}

// nestedGuards finds Git folders at any depth, since a submodule's name may hold slashes.
func nestedGuards(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch path := from(dir, entry.Name()); {
		case regular(from(path, "HEAD")) != "" || regular(from(path, "config")) != "":
			paths = append(paths, folderGuards(path)...)
		case entry.IsDir():
			paths = append(paths, nestedGuards(path)...)
		}
	}
	return paths
}

// A repository is the top folder of a work tree.
type repository string

// configured returns the guards that the repository's configuration names.
func (r repository) configured() (paths []string) {
	home, _ := os.UserHomeDir()
	for _, s := range gitSettings("-C", string(r), "-c", "safe.directory=*", "config") {
		if rest, ok := strings.CutPrefix(s.value, "~/"); ok {
			s.value = filepath.Join(home, rest)
		}
		switch {
		case s.value == "":
		case s.key == "core.hookspath":
			hooks := from(string(r), s.value)
			// Husky's hooks are in .husky/_, and run the scripts beside that folder.
			paths = append(paths, hooks, strings.TrimSuffix(hooks, "/_"))
		case strings.HasPrefix(s.key, "include") && strings.HasSuffix(s.key, ".path"):
			paths = append(paths, from(filepath.Dir(from(string(r), s.file)), s.value))
		}
	}
	return paths
}

type gitSetting struct{ file, key, value string }

// gitSettings lists what a `git config` command sees. Without Git there is nothing to guard.
func gitSettings(args ...string) (all []gitSetting) {
	out, _ := exec.Command("git", append(args, "--list", "--show-origin", "--null")...).Output()
	for fields := strings.Split(string(out), "\x00"); len(fields) > 2; fields = fields[2:] {
		key, value, _ := strings.Cut(fields[1], "\n")
		all = append(all, gitSetting{strings.TrimPrefix(fields[0], "file:"), key, value})
	}
	return all
}

// isFresh reports whether a guard holds only what git init or git clone puts
// there, and an author: nothing that runs a program.
func isFresh(path string) bool {
	switch filepath.Base(path) {
	case "hooks":
		hooks, err := os.ReadDir(path)
		return err == nil && !slices.ContainsFunc(hooks, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) != ".sample" })
	case "config":
		inert := regexp.MustCompile(`^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks)` +
			`|extensions\.(objectformat|refstorage)|user\.(name|email)|remote\..*\.(url|fetch)|branch\..*\.(remote|merge))$`)
		settings := gitSettings("config", "--file", regular(path))
		return len(settings) > 0 && !slices.ContainsFunc(settings, func(s gitSetting) bool { return !inert.MatchString(s.key) })
	}
	return false
}
