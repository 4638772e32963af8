package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/archive"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/store"
)

func init() { commands = append(commands, grepCommand) }

func grepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "grep PATTERN [ID]", GroupID: groupHistory, Args: cobra.RangeArgs(1, 2),
		Short: "Search this project's conversations, the parts that were cut included",
		Long: "Search this project's conversations and those of `weir serve`, or just one, with a regular\n" +
			"expression. Each hit is HANDLE, LINE and the text, for `weir recall HANDLE --lines LINE`.\nIt exits with 1 if nothing matches.",
	}
	s := settingsOf(cmd).withStore()
	fixed := cmd.Flags().BoolP("fixed-strings", "F", false, "take PATTERN as plain text")
	ignoreCase := cmd.Flags().BoolP("ignore-case", "i", false, "match any letter case")
	all := cmd.Flags().Bool("all", false, "search every project")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		pattern, err := archive.Compile(args[0], *fixed, *ignoreCase)
		if err != nil {
			return misuse{err}
		}
		style, out := term.StyleOf(cmd.OutOrStdout()), bufio.NewWriter(cmd.OutOrStdout())
		var trouble error
		found := false
		for passage, err := range s.passages(cmd.Context(), *all, args[1:]) {
			trouble = errors.Join(trouble, err)
			for hit := range pattern.Hits(passage) {
				found = true
				fmt.Fprintf(out, "%s %s %s\n", style.In(term.Cyan, hit.Handle.String()), style.In(term.Dim, fmt.Sprint(hit.Line, ":")), term.Safe(hit.Text))
			}
		}
		if err := errors.Join(out.Flush(), trouble); err != nil || found {
			return err
		}
		return exitStatus(1)
	}
	return cmd
}

// passages yields the texts of the conversation in id, or else of this project
// or of all. A damaged log is an error that doesn't end the rest.
func (s *settings) passages(ctx context.Context, all bool, id []string) iter.Seq2[archive.Passage, error] {
	return func(yield func(archive.Passage, error) bool) {
		kept, err := s.archive()
		var infos []store.Info
		switch {
		case err != nil:
		case len(id) > 0:
			var ref store.Ref
			if ref, err = kept.Find(ctx, id[0]); err == nil {
				infos = []store.Info{{Ref: ref}}
			}
		default:
			if !all {
				kept.Projects = here()
			}
			infos, err = kept.List(ctx)
		}
		if err != nil && !yield(archive.Passage{}, err) {
			return
		}
		for _, info := range infos {
			log, err := weir.ReadLog(ctx, kept.Store, info.Ref)
			if err != nil {
				if !yield(archive.Passage{}, err) {
					return
				}
				continue
			}
			for passage, err := range archive.Passages(log, "") {
				if !yield(passage, err) {
					return
				}
			}
		}
	}
}
