package shell

import (
	"os/exec"
	"path/filepath"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// interpreter prefers the bash of Git for Windows, since the one on PATH may be WSL's.
func interpreter(command string) []string {
	git, _ := exec.LookPath("git")
	if bash, err := exec.LookPath(filepath.Join(git, "..", "..", "bin", "bash.exe")); err == nil {
		return []string{bash, "-c", "--", command}
	}
	return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", command}
}

// startGroup starts cmd, and returns what kills it and its children. They are
// in a job object, which ends them when its handle closes, as it does however Weir ends.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	group, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	kill = sync.OnceFunc(func() { _ = windows.CloseHandle(group) })
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(group, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	_ = cmd.Process.WithHandle(func(process uintptr) {
		if windows.AssignProcessToJobObject(group, windows.Handle(process)) != nil {
			_ = cmd.Process.Kill() // It could not be stopped later.
		}
	})
	return kill, nil
}
