package shell

import (
	"fmt"
	"os/exec"
	"time"

	"github.com/weir/weir/internal/sandbox"
)

// A job is a command that has started.
type job struct {
	// id is zero in the foreground.
	id     int
	output output
	kill   func()
	// done is closed once the fields below it are set.
	done   chan struct{}
	status string
	failed bool
	notes  []string
}

// start runs a command, in box unless that is nil.
func start(command, dir string, env []string, box *sandbox.Sandbox) (*job, error) {
	args, sweep := interpreter(command), func() []string { return nil }
	if box != nil {
		confined := box.Command(args, env)
		args, env, sweep = confined.Args, confined.Env, confined.Sweep
	}
	j := &job{done: make(chan struct{})}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, env, &j.output, &j.output
	// A child that outlives the command may hold its output open.
	cmd.WaitDelay = 200 * time.Millisecond
	var err error
	if j.kill, err = startGroup(cmd); err != nil {
		return nil, err
	}
	go func() {
		defer close(j.done)
		_ = cmd.Wait() // ProcessState has the outcome.
		j.kill()
		j.status, j.failed, j.notes = fmt.Sprint(cmd.ProcessState), !cmd.ProcessState.Success(), sweep()
	}()
	return j, nil
}

func (j *job) stop() {
	j.kill()
	<-j.done
}
