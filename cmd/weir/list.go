package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/archive"
	"github.com/weir/weir/internal/term"
)

func init() { commands = append(commands, listCommand) }

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", GroupID: groupHistory, Args: cobra.NoArgs, Short: "List the stored conversations, the newest first"}
	s := settingsOf(cmd).withStore()
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	limit := cmd.Flags().UintP("limit", "n", 0, "list at most this `many` (default: all)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		kept, err := s.archive()
		if err != nil {
			return err
		}
		infos, trouble := kept.List(cmd.Context())
		if *limit > 0 {
			infos = infos[:min(uint(len(infos)), *limit)]
		}
		var rows []archive.Summary
		for _, info := range infos {
			log, err := weir.ReadLog(cmd.Context(), kept.Store, info.Ref)
			if trouble = errors.Join(trouble, err); err == nil {
				rows = append(rows, archive.Summarise(info, log, s.Models))
			}
		}
		switch {
		case *asJSON:
			err = printJSON(cmd.OutOrStdout(), rows)
		case len(infos) == 0:
			fmt.Fprintf(cmd.ErrOrStderr(), "There is no conversation in %s yet. `weir wrap claude` starts one.\n", kept.Store)
		default:
			err = printSummaries(cmd.OutOrStdout(), rows)
		}
		return errors.Join(err, trouble)
	}
	return cmd
}

func printSummaries(w io.Writer, rows []archive.Summary) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tUPDATED\tREQUESTS\tCUTS\tPEAK\tSPENT\tPROJECT: FIRST WORDS")
	for _, r := range rows {
		spent := "-"
		if r.Spent > 0 {
			spent = term.Dollars(r.Spent)
		}
		about := cmp.Or(strings.TrimPrefix(filepath.Base(r.Project), "."), "serve") + ": " + r.Title
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%s\t%s\t%s\n", r.ID, r.Updated.Format("Jan _2 15:04"), r.Requests, r.Cuts,
			term.Tokens(r.Peak), spent, term.Line(about, max(term.Columns(w)-60, 20)))
	}
	return table.Flush()
}
