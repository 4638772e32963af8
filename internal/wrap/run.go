package wrap

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// Run runs the program to its end and returns its exit status, which is 128+n
// if signal n killed it. Given this process's own standard files, the program
// has the terminal. Meanwhile signals go to the program and don't stop this
// process, so the gateway outlives it.
func (l *Launch) Run(stdin io.Reader, stdout, stderr io.Writer) (status int, err error) {
	if !l.Direct {
		l.setenv(vars{outerVar: string(encode(outerWrap{l.gateway.URL, l.Upstream}))})
	}
	cmd := l.command(l.Dir, l.Args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr

	signals := make(chan os.Signal, 8)
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM} {
		if !signal.Ignored(sig) { // under nohup, the program must inherit that
			signal.Notify(signals, sig)
		}
	}
	defer close(signals)
	defer signal.Stop(signals)

	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() {
		for sig := range signals {
			// The terminal sends these two to the program as well, and agents
			// take a second Ctrl-C as an order to quit.
			if typed := sig == syscall.SIGINT || sig == syscall.SIGQUIT; !typed || !inForeground() {
				_ = cmd.Process.Signal(sig) // it may have just ended
			}
		}
	}()

	err = cmd.Wait()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return 0, err
	}
	if wait, ok := exit.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), nil
	}
	return exit.ExitCode(), nil
}

func (l *Launch) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(l.Path, args...)
	cmd.Dir, cmd.Env = dir, append([]string{}, l.Env...) // nil would mean this process's own
	return cmd
}
