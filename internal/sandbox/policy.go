// Package sandbox states what an agent may read and write, and holds commands to it.
package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Policy says what an agent may read and write. Relative paths start at the workspace.
type Policy struct {
	// Workspace and Scratch are the folders that may be written. They must exist.
	Workspace, Scratch string
	// Hidden paths can't be read, except for the Readable ones inside them.
	// Well-known credential files are always hidden.
	Hidden, Readable []string
}

// credentials are the well-known places of secrets, from the user's home.
var credentials = []string{
	".ssh", ".gnupg", ".aws", ".azure", ".kube", ".netrc", ".pgpass", ".npmrc", ".pypirc", ".vault-token",
	".git-credentials", ".password-store", ".docker/config.json", ".cargo/credentials.toml",
	".config/gh", ".config/gcloud", ".config/git/credentials", ".cache/huggingface/token",
	".claude.json", ".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
	".pi/agent/auth.json", ".local/share/opencode/auth.json", ".local/share/keyrings", "Library/Keychains",
}

// CanRead returns why path may not be read, or nil.
func (p Policy) CanRead(path string) error {
	// /proc holds Weir's own environment. A sandboxed command gets a /proc of its own.
	if target := p.resolve(path); within("/proc", target) || p.rules().at(target) == hidden {
		return fmt.Errorf("%s is closed to the agent: it may hold credentials or another project's data", path)
	}
	return nil
}

// CanWrite returns why path may not be written, or nil.
func (p Policy) CanWrite(path string) error {
	target := p.resolve(path)
	if !p.Holds(target) {
		return fmt.Errorf("%s is outside the workspace (%s) and the scratch folder (%s)", path, p.Workspace, p.Scratch)
	}
	if err := p.CanRead(path); err != nil {
		return err
	}
	inside := strings.TrimPrefix(target, p.resolve(p.Workspace))
	covers := func(guard string) bool { return within(fold(p.resolve(guard)), fold(target)) }
	if p.rules().at(target) != writable || slices.ContainsFunc(strings.Split(inside, string(filepath.Separator)), isReserved) ||
		slices.ContainsFunc(p.guards(), covers) {
		return fmt.Errorf("%s is protected: only the user changes Git's hooks, Git's own files and Weir's settings", path)
	}
	return nil
}

// Holds reports whether path, with its links followed, is in the workspace or the scratch folder.
func (p Policy) Holds(path string) bool {
	target := p.resolve(path)
	return within(p.resolve(p.Workspace), target) || p.Scratch != "" && within(p.resolve(p.Scratch), target)
}

type access int

const (
	readOnly access = iota
	writable
	hidden
)

// A rule gives the access to a resolved path and all below it.
type rule struct {
	path   string
	access access
}

// rules are in order of depth, and the last that covers a path decides.
type rules []rule

func (p Policy) rules() (all rules) {
	add := func(a access, paths ...string) {
		for _, path := range paths {
			if path != "" {
				all = all.with(p.resolve(path), a)
			}
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		home = p.resolve(home)
		for _, name := range credentials {
			// Most are absent, and resolving each would be most of this function's cost.
			if top, _, _ := strings.Cut(name, "/"); exists(filepath.Join(home, top)) {
				add(hidden, filepath.Join(home, name))
			} else {
				all = append(all, rule{filepath.Join(home, name), hidden})
			}
		}
	}
	add(hidden, UserFile(MCPFile))
	add(hidden, p.Hidden...)
	add(readOnly, p.Readable...)
	add(writable, p.Workspace, p.Scratch)
	return all
}

func (rs rules) with(path string, a access) rules {
	rs = append(slices.DeleteFunc(rs, func(r rule) bool { return r.path == path }), rule{path, a})
	slices.SortStableFunc(rs, func(a, b rule) int { return cmp.Compare(len(a.path), len(b.path)) })
	return rs
}

func (rs rules) at(path string) access {
	for _, r := range slices.Backward(rs) {
		// A disk may ignore case, so what is hidden is hidden in every spelling.
		if within(r.path, path) || r.access == hidden && within(fold(r.path), fold(path)) {
			return r.access
		}
	}
	return readOnly
}

func within(dir, path string) bool {
	if len(path) < len(dir) {
		return false
	}
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// resolve returns the file that opening path would reach or create.
func (p Policy) resolve(path string) string {
	if !filepath.IsAbs(path) {
		root, _ := filepath.Abs(p.Workspace)
		path = from(root, path)
	}
	links := 255
	return follow(path, &links)
}

// follow is filepath.EvalSymlinks for a path whose end, or whose link's end, may not exist.
func follow(path string, links *int) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	dir, name := filepath.Split(strings.TrimRightFunc(path, func(r rune) bool { return r < utf8.RuneSelf && os.IsPathSeparator(byte(r)) }))
	if dir == "" || name == "" {
		return path
	}
	dir = follow(dir, links)
	path = filepath.Join(dir, name)
	if target, err := os.Readlink(path); err == nil && *links > 0 {
		*links--
		return follow(from(dir, target), links)
	}
	return path
}

// from joins without cleaning, since "link/.." is not where it seems.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}
