//go:build unix

package shell

import (
	"cmp"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

func interpreter(command string) []string {
	bash, _ := exec.LookPath("bash")
	return []string{cmp.Or(bash, "/bin/sh"), "-c", "--", command}
}

// watchdog runs its arguments, and kills their process group when descriptor 3
// closes, as it does however Weir ends.
const watchdog = `( (read _ <&3; kill -9 0) >/dev/null 2>&1 & ); exec "$@" 3<&-`

// startGroup starts cmd with no terminal, and returns what kills it and its children.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", watchdog, "sh"}, cmd.Args...)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{watched}, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		lifeline.Close()
		return nil, err
	}
	return sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // The group may be empty.
		lifeline.Close()
	}), nil
}
