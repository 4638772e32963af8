// Package shell is the agent's tool for running commands.
package shell

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/sandbox"
)

//go:embed shell.md
var description string

const (
	commandWait = 2 * time.Minute
	// jobWait is long enough to see a job fail at its start.
	jobWait = time.Second
	maxWait = time.Hour
	maxJobs = 16
)

// Options configure a Shell.
type Options struct {
	Policy sandbox.Policy
	// Sandbox is nil if there is none. Each command then needs approval, unless Unsandboxed.
	Sandbox     *sandbox.Sandbox
	Unsandboxed bool
	// Commands get Env without its secrets, and all of Extra.
	Env, Extra []string
}

// A Shell runs one agent's commands. It must be closed.
type Shell struct {
	options   Options
	questions chan question

	mu     sync.Mutex
	jobs   map[int]*job
	lastID int
}

type question struct {
	text   string
	answer chan bool
}

type input struct {
	Command     string  `json:"command,omitzero"`
	Timeout     float64 `json:"timeout,omitzero" jsonschema:"Seconds to wait; default 120, or 1 for a job"`
	Background  bool    `json:"background,omitzero" jsonschema:"Leave it running as a job"`
	Job         int     `json:"job,omitzero" jsonschema:"In place of command: get this job's new output"`
	Stop        bool    `json:"stop,omitzero" jsonschema:"End the job"`
	Unsandboxed bool    `json:"unsandboxed,omitzero" jsonschema:"Ask the user to run it outside the sandbox"`
}

// New returns a shell. It starts nothing.
func New(o Options) *Shell {
	return &Shell{options: o, questions: make(chan question), jobs: map[int]*job{}}
}

// Tool returns the tool named shell.
func (s *Shell) Tool() agent.Tool { return agent.NewTool("shell", description, s.run) }

// Approve asks the user on behalf of a command, through the call that is
// running. With none running, the answer is no.
func (s *Shell) Approve(text string) bool {
	q := question{text, make(chan bool)}
	select {
	case s.questions <- q:
		return <-q.answer
	case <-time.After(jobWait):
		return false
	}
}

// Close ends every job.
func (s *Shell) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, j := range s.jobs {
		j.stop()
	}
}

func (s *Shell) run(ctx context.Context, in input) (agent.Result, error) {
	j, err := s.jobFor(ctx, in)
	if err != nil {
		return agent.Result{}, err
	}
	lasting, wait := in.Background || in.Job != 0, commandWait
	if lasting {
		wait = jobWait
	}
	if in.Timeout > 0 {
		wait = time.Duration(min(in.Timeout, maxWait.Seconds()) * float64(time.Second))
	}
	var status string
	failed := false
	switch {
	case in.Stop:
		j.stop()
		status = fmt.Sprintf("job %d stopped", j.id)
	case s.await(ctx, j, wait):
		status, failed = j.status, j.failed
	case lasting:
		return agent.Result{Text: j.output.take() + fmt.Sprintf("[job %d is running]", j.id)}, nil
	case ctx.Err() != nil:
		j.stop()
		status, failed = "interrupted", true
	default:
		j.stop()
		status, failed = fmt.Sprintf("killed after %v; raise timeout, or use background", wait), true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.jobs, j.id)
	return agent.Result{Text: j.output.take() + "[" + strings.Join(append(j.notes, status), "]\n[") + "]", Failed: failed}, nil
}

// await reports whether j ended in time. The clock starts again after each question.
func (s *Shell) await(ctx context.Context, j *job, wait time.Duration) bool {
	for {
		select {
		case <-j.done:
			return true
		case q := <-s.questions:
			q.answer <- agent.Approve(ctx, q.text)
		case <-time.After(wait):
			return false
		case <-ctx.Done():
			return false
		}
	}
}

// jobFor finds or starts the job that a call is about.
func (s *Shell) jobFor(ctx context.Context, in input) (*job, error) {
	if (strings.TrimSpace(in.Command) == "") == (in.Job == 0) || in.Stop && in.Job == 0 {
		return nil, errors.New("give either a command to run, or a job to read or stop")
	}
	box, err := s.sandboxFor(ctx, in)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if in.Job != 0 {
		if j := s.jobs[in.Job]; j != nil {
			return j, nil
		}
		return nil, fmt.Errorf("there is no job %d: its end was already reported, or Weir has restarted", in.Job)
	}
	if in.Background && len(s.jobs) >= maxJobs {
		return nil, fmt.Errorf("there are %d jobs already; stop one first", maxJobs)
	}
	o := s.options
	quiet := []string{"TMPDIR=" + o.Policy.Scratch, "TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0"}
	j, err := start(in.Command, o.Policy.Workspace, slices.Concat(sandbox.WithoutSecrets(o.Env), quiet, o.Extra), box)
	if err != nil {
		return nil, fmt.Errorf("the command could not start: %w", err)
	}
	if in.Background {
		s.lastID++
		j.id = s.lastID
	}
	s.jobs[j.id] = j
	return j, nil
}

// sandboxFor returns the sandbox of a call's command, or nil if it may run without.
func (s *Shell) sandboxFor(ctx context.Context, in input) (*sandbox.Sandbox, error) {
	switch o := s.options; {
	case in.Job != 0 || o.Unsandboxed:
		return nil, nil
	case o.Sandbox != nil && !in.Unsandboxed:
		return o.Sandbox, nil
	case agent.Approve(ctx, "Run this outside a sandbox, with your files and network?\n"+in.Command):
		return nil, nil
	}
	return nil, cmp.Or(ctx.Err(), errors.New("not run: a command outside the sandbox needs the user's approval, and it was not given. Do without it, or tell the user what you need"))
}
