package main

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/budget"
	"github.com/weir/weir/internal/budget/show"
)

// editing makes cmd plan a change to the files that it is given, apply it and show it.
func editing(cmd *cobra.Command, plan func(p *budget.Project, names []string) (*budget.Change, error)) *cobra.Command {
	dir := projectFlag(cmd)
	dry := cmd.Flags().BoolP("dry-run", "n", false, "show the change, but don't make it")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		p, err := openProject(*dir)
		if err != nil {
			return err
		}
		for i := range names {
			if err := locate(p, &names[i]); err != nil || names[i] == "" {
				return misuse{cmp.Or(err, fmt.Errorf("argument %d is empty", i+1))}
			}
		}
		change, err := plan(p, names)
		if err != nil {
			return misuse{err}
		}
		if !*dry {
			signal.Ignore(os.Interrupt, syscall.SIGTERM) // so that it is all or nothing
			if err := change.Apply(); err != nil {
				return err
			}
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), change)
		}
		show.NewTerminal(cmd.OutOrStdout()).Change(change, *dry)
		return nil
	}
	return cmd
}

func projectFlag(cmd *cobra.Command) *string {
	return cmd.Flags().StringP("dir", "C", "", "the project's `folder` (default: the one you are in)")
}

func budgetArchiveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "archive FILE...", Args: cobra.MinimumNArgs(1), Short: "Make documents cold: move them, index them and mend their links"}
	inPlace := cmd.Flags().Bool("in-place", false, "index them where they are, as always under .planning")
	return editing(cmd, func(p *budget.Project, names []string) (*budget.Change, error) { return p.Archive(names, *inPlace) })
}

func budgetRestoreCommand() *cobra.Command {
	return editing(&cobra.Command{Use: "restore FILE...", Args: cobra.MinimumNArgs(1), Short: "Bring documents back from the archive"}, (*budget.Project).Restore)
}

func budgetIndexCommand() *cobra.Command {
	return editing(&cobra.Command{Use: "index", Args: cobra.NoArgs, Short: "Make the index agree with the archive"},
		func(p *budget.Project, _ []string) (*budget.Change, error) { return p.Reindex() })
}

func budgetInitCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "init", Args: cobra.NoArgs, Short: "Write weir.toml and a CI step, keeping what exists"}
	hook := cmd.Flags().Bool("hook", false, "also write a Git pre-commit hook")
	var next string
	cmd.PostRun = func(cmd *cobra.Command, _ []string) { cmd.PrintErr(next) }
	return editing(cmd, func(p *budget.Project, _ []string) (*budget.Change, error) {
		r, err := p.Check(budget.Options{})
		if err != nil {
			return nil, err
		}
		change, err := p.Init(!r.OK, *hook)
		if err == nil && slices.ContainsFunc(change.Edits, func(e budget.Edit) bool { return e.To == budget.Workflow }) {
			next = "\nThe workflow builds Weir from your copy of its source: set the repository\nvariable WEIR_REPOSITORY to its OWNER/NAME. In any other CI, run `weir budget`.\n"
			if !r.OK {
				next += "\nThe gate fails today, so the workflow has --ratchet: only growth will fail it.\n"
			}
		}
		return change, err
	})
}
