// Package rig runs real clients through the built weir command, with a test in
// the place of the model.
package rig

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

const (
	// cacheVar names the folder that interop/run installs into.
	cacheVar = "INTEROP_CACHE"
	// requiredVar makes a missing part a failure.
	requiredVar = "INTEROP_REQUIRED"
	// weirVar holds the built command's path, and marks the inner run of the tests.
	weirVar = "INTEROP_WEIR"
)

// Offline is a launcher for [Main] that leaves loopback as the only network.
// The second unshare gives back the user's own id: Codex names a temporary
// folder by it, and would otherwise meet the real root's.
var Offline = []string{
	"unshare", "-rn", "sh", "-ec", `PATH=$PATH:/usr/sbin:/sbin ip link set lo up; exec "$@"`, "sh",
	"unshare", fmt.Sprint("--map-user=", os.Getuid()), fmt.Sprint("--map-group=", os.Getgid()),
}

// Main builds weir, then runs the tests again under launcher with an empty
// environment, so that nothing they start can find a real key.
func Main(m *testing.M, launcher ...string) {
	if os.Getenv(weirVar) != "" {
		m.Run()
	} else if err := rerun(launcher); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func rerun(launcher []string) error {
	if len(launcher) > 0 && os.Getenv(requiredVar) == "" {
		if err := attached(append(launcher, "true")...).Run(); err != nil {
			fmt.Println("skipped: these tests need a network namespace:", err)
			return nil
		}
	}
	dir, err := os.MkdirTemp("", "weir-interop-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	weir := filepath.Join(dir, "weir")
	if err := attached("go", "build", "-C", "../..", "-buildvcs=false", "-o", weir, "./cmd/weir").Run(); err != nil {
		return fmt.Errorf("building weir: %w", err)
	}
	tests := attached(slices.Concat(launcher, os.Args)...)
	tests.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, weirVar + "=" + weir, requiredVar + "=" + os.Getenv(requiredVar),
		cacheVar + "=" + cmp.Or(os.Getenv(cacheVar), filepath.Join(os.Getenv("HOME"), ".cache", "weir-interop")),
	}
	return tests.Run()
}

func attached(command ...string) *exec.Cmd {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}

// Installed returns the path of a file that `interop/run PART` installs. If it
// is missing the test is skipped, or fails under interop/run.
func Installed(t *testing.T, part, file string) string {
	t.Helper()
	path := filepath.Join(os.Getenv(cacheVar), part, file)
	if _, err := os.Stat(path); err != nil {
		if os.Getenv(requiredVar) != "" {
			t.Fatal(err)
		}
		t.Skipf("%s is missing; `interop/run %s` installs it", path, part)
	}
	return path
}
