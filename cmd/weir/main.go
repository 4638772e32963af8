// Command weir keeps an LLM agent's context small, its cache warm, and loses nothing.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
)

// The groups of `weir --help`.
const (
	groupGateway = "gateway"
	groupHistory = "history"
	groupOther   = "other"
)

// commands holds each command's constructor; its file adds it.
var commands []func() *cobra.Command

func main() { os.Exit(run()) }

func run() int {
	root := &cobra.Command{
		Use:     "weir",
		Short:   "Weir keeps an agent's context small and its cache warm, and loses nothing.",
		Example: "  weir               open Weir's own agent in this folder\n  weir demo          see it work, with no key\n  weir wrap claude   run Claude Code through it",
		Version: version(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetVersionTemplate("weir {{.Version}}\n")
	root.AddGroup(
		&cobra.Group{ID: groupGateway, Title: "Run an agent through Weir:"},
		&cobra.Group{ID: groupHistory, Title: "See and search what happened:"},
		&cobra.Group{ID: groupOther, Title: "More:"},
	)
	root.SetHelpCommandGroupID(groupOther)
	root.SetCompletionCommandGroupID(groupOther)
	for _, command := range commands {
		root.AddCommand(command())
	}
	withTerminal(root, os.Args[1:])
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}

	cmd, err := root.ExecuteContextC(context.Background())
	status := exitStatus(1)
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	case !started:
		fmt.Fprintf(os.Stderr, "weir: %v\nSee `%s --help`.\n", err, cmd.CommandPath())
		return 2
	case errors.As(err, new(misuse)):
		status = 2
	}
	fmt.Fprintln(os.Stderr, "weir:", err)
	return int(status)
}

// An exitStatus ends the program with no message: the command has said it all.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// A misuse is a mistake in the arguments or the settings, and exits with 2.
// Any other error exits with 1.
type misuse struct{ error }

// release is set by the linker in a release build.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

// printJSON is what every --json writes.
func printJSON(w io.Writer, v any) error {
	if err := json.MarshalWrite(w, v, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true)); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w)
	return err
}
