//go:build unix

package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAKeptListingEndsWithAnyChange(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	before, err := os.Stat(dir)
	time.Sleep(2100 * time.Millisecond) // until its stamp has settled
	listed(dir)
	if _, kept := listings.Load(dir); !kept {
		t.Fatal("the listing was not kept")
	}
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, MCPFile), nil, 0o600), os.Chtimes(dir, before.ModTime(), before.ModTime())); err != nil {
		t.Fatal(err)
	}
	if len(listed(dir)) != 1 {
		t.Error("a new file hid behind a time that was set back")
	}
}
