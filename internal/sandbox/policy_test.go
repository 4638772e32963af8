//go:build unix

package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPolicy(t *testing.T) {
	top := t.TempDir()
	t.Setenv("HOME", top)
	setup := exec.Command("sh", "-ec", `mkdir -p scratch store/ours store/theirs; git init -q work; cd work
		git config core.hooksPath checks; git config include.path ../team.cfg
		ln -s ../outside out; ln -s .git/hooks hooks; ln -s ../store/theirs theirs`)
	setup.Dir = top
	if out, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	p := Policy{Workspace: top + "/work", Scratch: top + "/scratch", Hidden: []string{top + "/store"}, Readable: []string{top + "/store/ours"}}
	for _, c := range []struct {
		read, write bool
		paths       string
	}{
		{true, true, "a.go new/deep/b.go .gitignore .github/ci.yml ../scratch/c"},
		{true, false, "../outside ../work2/a out theirs/../../x ../store/ours/log hooks/pre-commit checks/pre-push team.cfg"},
		{true, false, ".git/config .GIT/hooks/x .git/commondir sub/.git weir.toml sub/WEIR.TOML .mcp.json"},
		{false, false, "../store/theirs/log theirs/log ../.ssh/id_ed25519 ../.netrc /proc/self/environ"},
	} {
		for path := range strings.FieldsSeq(c.paths) {
			if read, write := p.CanRead(path), p.CanWrite(path); (read == nil) != c.read || (write == nil) != c.write {
				t.Errorf("%s: read: %v; write: %v", path, read, write)
			}
		}
	}
}

func TestWithoutSecrets(t *testing.T) {
	plain := []string{"PATH=/bin", "PWD=/a", "GIT_AUTHOR_NAME=A", "TOKENIZERS_PARALLELISM=1", "URL=http://localhost:1/a@b"}
	secret := []string{"OPENAI_API_KEY=x", "GH_TOKEN=x", "PGPASSWORD=x", "SSH_AUTH_SOCK=/a", "DB=postgres://a:b@localhost", "X=sk-0123456789abcdef"}
	if got := WithoutSecrets(slices.Concat(secret, plain)); !slices.Equal(got, plain) {
		t.Errorf("kept %q", got)
	}
}

func TestFindNamesTheWaiver(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := os.Stat("/usr/bin/sandbox-exec"); err == nil {
		t.Skip("Seatbelt is always there")
	}
	if _, err := Find(Policy{Workspace: t.TempDir()}); err == nil || !strings.Contains(err.Error(), "--no-sandbox") {
		t.Errorf("got %v", err)
	}
}

func FuzzSocketPaths(f *testing.F) {
	f.Add("run/a b.sock")
	f.Fuzz(func(t *testing.T, name string) {
		got := socketPaths("0: 2 0 10000 1 01 7 @abstract\n0: 2 0 10000 1 01 8 /" + name + "\n")
		first, _, _ := strings.Cut(name, "\n")
		if !slices.Contains(got, "/"+first) || slices.ContainsFunc(got, func(path string) bool { return !filepath.IsAbs(path) }) {
			t.Errorf("got %q", got)
		}
	})
}
