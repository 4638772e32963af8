package coder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir"
	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/internal/mcphub"
	"github.com/weir/weir/internal/sandbox"
	"github.com/weir/weir/internal/tools/notes"
	"github.com/weir/weir/internal/tools/online"
	"github.com/weir/weir/internal/tools/shell"
	"github.com/weir/weir/store"
)

// complete fills in what follows from the workspace.
func (o Options) complete() (_ Options, err error) {
	if o.Dir, err = filepath.Abs(o.Dir); err == nil {
		o.Dir, err = filepath.EvalSymlinks(o.Dir)
	}
	if err == nil && o.Engine.Store == nil {
		o.Engine.Store, err = store.Default()
	}
	if _, ok := o.Engine.Store.(store.Folder); err == nil && !ok {
		err = errors.New("the agent needs a store that is a folder")
	}
	o.Engine.Project, o.Engine.Recall, o.Engine.Shadow = config.Root(o.Dir), weir.RecallFiles, false
	return o, err
}

// kept returns the project's part of the store, or a name in it.
func (o Options) kept(name string) string {
	return filepath.Join(o.Engine.Store.(store.Folder).ProjectDir(o.Engine.Project), name)
}

func (o Options) memory() notes.Memory { return notes.Memory(o.kept("memory.md")) }

// outside is all that reaches beyond the process.
type outside struct {
	policy  sandbox.Policy
	sandbox *sandbox.Sandbox
	// unconfined is why there is no sandbox, unless it was waived.
	unconfined error
	shell      *shell.Shell
	servers    *mcphub.Hub
	guard      online.Guard
	browser    *online.Browser
}

func openOutside(_ context.Context, o Options) (_ *outside, err error) {
	out := &outside{policy: sandbox.Policy{Workspace: o.Dir, Hidden: []string{filepath.Dir(o.kept(""))}, Readable: []string{o.kept("")}}}
	if usual, err := store.Default(); err == nil { // other projects are there, whichever store this one uses
		out.policy.Hidden = append(out.policy.Hidden, string(usual))
	}
	if err := o.Engine.Store.(store.Folder).Prepare(o.Engine.Project); err != nil {
		return nil, fmt.Errorf("the store can't be written: %w", err)
	}
	scratch, err := os.MkdirTemp("", "weir-")
	if err != nil {
		return nil, fmt.Errorf("making a scratch folder: %w", err)
	}
	defer func() {
		if err != nil {
			os.RemoveAll(scratch)
		}
	}()
	if out.policy.Scratch, err = filepath.EvalSymlinks(scratch); err != nil {
		return nil, err
	}
	if !o.NoSandbox {
		if out.sandbox, out.unconfined = sandbox.Find(out.policy); out.unconfined != nil && !o.Interactive {
			return nil, out.unconfined
		}
	}
	out.servers = mcphub.New(mcphub.Options{
		Workspace: o.Dir, Scratch: out.policy.Scratch, Env: os.Environ(), Approve: func(question string) bool { return out.shell.Approve(question) },
	})
	reach, _ := out.servers.Listen() // without its socket, `weir mcp` says so and all else works
	out.shell = shell.New(shell.Options{Policy: out.policy, Sandbox: out.sandbox, Unsandboxed: o.NoSandbox, Env: os.Environ(), Extra: reach})
	out.browser = out.guard.Browser(out.policy)
	return out, nil
}

func (out *outside) close() {
	out.shell.Close()
	out.servers.Close()
	out.browser.Close()
}

// toolbox returns every tool, whether or not it is set up, so that all
// conversations start with the same bytes.
func (s *Session) toolbox() []agent.Tool {
	commands := s.outside.shell.Tool()
	run := commands.Run
	commands.Run = func(ctx context.Context, input jsontext.Value) (agent.Result, error) {
		defer s.tree.command(ctx, s.journal)()
		return run(ctx, input)
	}
	return append(append([]agent.Tool{commands}, s.files.Tools()...),
		s.outside.guard.Fetch(), online.Search(s.options.Search, s.options.SearchKey), s.outside.browser.Tool(),
		notes.Plan(), s.options.memory().Tool())
}

// A keeper connects the file tools to the current conversation.
type keeper struct{ *Session }

func (k keeper) Seen(path string) string { return k.journal.lastSeen(path) }

func (k keeper) Saw(path, version string) []string {
	k.journal.saw(path, version)
	return k.tell(k.documents.touch(path))
}

func (k keeper) Changing(path string, before, after []byte) error {
	return k.tree.changing(k.journal, path, before, after)
}
