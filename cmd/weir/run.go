package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/coder"
	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/internal/textfile"
)

func init() { commands = append(commands, runCommand) }

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run [flags] TASK", GroupID: groupGateway,
		Short: "Give Weir's own agent a task, with no questions asked",
		Long: "Give Weir's own agent a task in this folder. The answer goes to stdout, and progress to stderr.\n" +
			"With no TASK it reads stdin; a - among the words stands for stdin too.\n" +
			"Whatever would need your approval is denied.\n\n" +
			"It exits with 0 when done, 1 on a failure, 2 on a mistake in the command, 3 at a limit, and 130 when interrupted.",
		Example: "  weir run \"fix the failing test\"\n  git diff | weir run \"review this\" -\n  weir run --continue \"now add a test\"\n" +
			"  weir run --model openai-chat/qwen3 --base-url http://127.0.0.1:8080/v1 \"explain main.go\"",
	}
	s := settingsOf(cmd).withAgent()
	asJSON := cmd.Flags().Bool("json", false, "print every event as a line of JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		task, err := s.task(args)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
		defer stop()
		context.AfterFunc(ctx, stop) // a second Ctrl-C ends it at once
		session, err := s.session(ctx, false)
		if err != nil {
			return err
		}
		defer session.Close()
		p := &progress{out: cmd.OutOrStdout(), log: cmd.ErrOrStderr(), asJSON: *asJSON, id: session.ID()}
		return p.follow(session.Run(ctx, task))
	}
	return cmd
}

// task reads stdin only when it must, since a caller may leave that open and never write.
func (s *settings) task(args []string) (string, error) {
	_, resumes := s.resumes()
	if len(args) == 0 && !resumes && !term.Is(s.cmd.InOrStdin()) {
		args = []string{"-"}
	}
	for i, arg := range args {
		if arg != "-" {
			continue
		}
		const largest = 1 << 20
		text, err := io.ReadAll(io.LimitReader(textfile.NewReader(s.cmd.InOrStdin()), largest+1))
		switch args[i] = "\n" + string(text); {
		case err != nil:
			return "", fmt.Errorf("reading the task: %w", err)
		case len(text) > largest || strings.Contains(args[i], "\x00"):
			return "", misuse{errors.New("stdin is not text of at most 1 MB: save it in a file, and name that in the task")}
		}
	}
	task := strings.TrimSpace(strings.Join(args, " "))
	if task == "" && !resumes {
		return "", misuse{errors.New(`give a task, as in: weir run "fix the failing test"`)}
	}
	return task, nil
}

// withAgent adds the flags that the screen and run share.
func (s *settings) withAgent() *settings {
	flags, a := s.withStore().withEngine().cmd.Flags(), &s.Agent
	flags.StringVarP(&a.Model, "model", "m", "", "`PROVIDER/NAME`, of anthropic, openai, openai-chat or gemini (default: the first with a key)")
	flags.StringVar(&a.BaseURL, "base-url", "", "the provider's `URL`, as for a local model")
	flags.StringVar(&a.Search, "search", "", "the `URL` of a SearXNG or Brave endpoint, for web searches")
	flags.UintVar(&a.MaxSteps, "max-steps", 0, fmt.Sprintf("stop a prompt after `N` requests (default %d)", coder.DefaultSteps))
	flags.Float64Var(&a.MaxDollars, "max-dollars", 0, fmt.Sprintf("stop a prompt that has cost `N` dollars (default %d, where prices are known)", coder.DefaultDollars))
	flags.BoolVar(&a.NoSandbox, "no-sandbox", false, "run commands unconfined, and without asking")
	config.Mark(flags, "model", "base-url", "search", "max-steps", "max-dollars", "no-sandbox")
	flags.BoolP("continue", "c", false, "go on with this project's latest conversation")
	flags.String("resume", "", "go on with the conversation whose `id` starts so")
	s.cmd.MarkFlagsMutuallyExclusive("continue", "resume")
	return s
}

// resumes returns the conversation to go on with, which is "" for the latest.
func (s *settings) resumes() (id string, ok bool) {
	flags := s.cmd.Flags()
	latest, _ := flags.GetBool("continue") // withAgent made both
	id, _ = flags.GetString("resume")
	return id, latest || flags.Changed("resume")
}

const howToStart = `there is no model to work with. Set one of these, and run it again:
  ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY
Or use a local model, with no key:
  llama-server --jinja -c 32768 -m MODEL.gguf
  %s --model openai-chat/local --base-url http://127.0.0.1:8080/v1 --window 32k
To see Weir work with no model at all: weir demo`

// session opens the conversation that the flags ask for.
func (s *settings) session(ctx context.Context, interactive bool) (*coder.Session, error) {
	o, err := s.agentOptions(interactive)
	switch id, resumes := s.resumes(); {
	case err != nil:
		return nil, err
	case id == "" && s.cmd.Flags().Changed("resume"):
		return nil, misuse{errors.New("--resume needs an id; `weir list` shows them")}
	case resumes:
		return coder.Resume(ctx, o, id)
	}
	return coder.Open(ctx, o)
}

func (s *settings) agentOptions(interactive bool) (o coder.Options, err error) {
	a, given := s.Agent, s.cmd.Flags().Changed
	if given("max-steps") && a.MaxSteps == 0 || given("max-dollars") && a.MaxDollars == 0 || a.MaxDollars < 0 || math.IsNaN(a.MaxDollars) {
		return o, misuse{errors.New("the limits on steps and dollars must be above zero")}
	}
	o = coder.Options{
		Dir: ".", MaxSteps: int(min(a.MaxSteps, math.MaxInt32)), MaxDollars: a.MaxDollars,
		Interactive: interactive, NoSandbox: a.NoSandbox, Search: a.Search, SearchKey: os.Getenv("BRAVE_API_KEY"),
	}
	if _, resumes := s.resumes(); !resumes || given("model") { // only a flag moves a conversation from its model
		o.Model, err = agent.FindModel(a.Model, a.BaseURL, os.Getenv)
	} else if given("base-url") {
		o.Model.BaseURL = a.BaseURL
	}
	if errors.Is(err, agent.ErrNoModel) {
		err = fmt.Errorf(howToStart, s.cmd.CommandPath())
	}
	if err == nil {
		s.Models, err = config.UserModels()
	}
	if err != nil {
		return o, misuse{err}
	}
	// The engine's warnings come as events.
	if o.Engine, err = s.options(config.Root("."), io.Discard, slog.LevelError); err != nil {
		err = fmt.Errorf("the store can't be written: %w", err)
	}
	return o, err
}
