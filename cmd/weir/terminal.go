package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/coder"
	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/internal/tui"
)

// withTerminal makes the root command, which has its subcommands, open the agent.
func withTerminal(root *cobra.Command, args []string) {
	s := settingsOf(root).withAgent()
	root.Flags().Lookup("resume").Usage += "; with none, pick from a list"
	root.RunE = func(cmd *cobra.Command, _ []string) error { return s.terminal(cmd.Context()) }

	// pflag's optional values need an equals sign, so a bare --resume is given an empty one.
	i := slices.Index(args, "--resume")
	if named, _, _ := root.Find(args); named == root && i >= 0 && (i == len(args)-1 || strings.HasPrefix(args[i+1], "-")) {
		root.SetArgs(slices.Replace(slices.Clone(args), i, i+1, "--resume="))
	}
}

func (s *settings) terminal(ctx context.Context) error {
	if !term.Is(os.Stdin) || !term.Is(os.Stdout) || os.Getenv("TERM") == "dumb" {
		return misuse{errors.New("the agent's screen needs a terminal. In a script or a pipe, use: weir run \"TASK\"\nSee `weir --help` for the other commands")}
	}
	if id, _ := s.resumes(); id == "" && s.cmd.Flags().Changed("resume") {
		if picked, err := s.pick(ctx); !picked {
			return err
		}
	}
	session, err := s.session(ctx, true)
	if err != nil {
		return err
	}
	defer session.Close()
	workspace, _ := os.Getwd() // only to be shown
	err = tui.Run(ctx, session, tui.Options{
		Workspace: workspace, Find: sameServer(session.Model()), Analyse: s.analyseStored, Prices: inspect.PricesOf(s.Models),
	})
	if hint := tui.HowToResume(session); hint != "" {
		fmt.Println("\nTo carry on:", hint)
	}
	return err
}

// pick sets --resume to the conversation that the user chooses, if they do.
func (s *settings) pick(ctx context.Context) (bool, error) {
	o, err := s.agentOptions(true)
	if err != nil {
		return false, err
	}
	recent, err := coder.Recent(ctx, o)
	if len(recent) == 0 {
		return false, errors.Join(errors.New("this project has no conversation to resume; `weir` starts one"), err)
	}
	id, err := tui.Pick(ctx, recent)
	if id == "" {
		return false, err
	}
	return true, s.cmd.Flags().Set("resume", id)
}

// sameServer finds models, at first's address if they have its provider. Another provider's key never goes there.
func sameServer(first agent.Model) func(spec string) (agent.Model, error) {
	return func(spec string) (agent.Model, error) {
		if m, err := agent.FindModel(spec, first.BaseURL, os.Getenv); err == nil && m.Dialect == first.Dialect {
			return m, nil
		}
		return agent.FindModel(spec, "", os.Getenv)
	}
}

func (s *settings) analyseStored(ctx context.Context, id string) (*inspect.Analysis, error) {
	sources, _, err := s.sources(ctx, []string{id})
	if err != nil {
		return nil, err
	}
	c, err := sources[0].Read(ctx)
	if err != nil {
		return nil, err
	}
	return inspect.Analyse(c, s.Models), nil
}
