package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/store"
)

func init() { commands = append(commands, gcCommand) }

func gcCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "gc --older-than AGE", GroupID: groupHistory, Args: cobra.NoArgs, Short: "Delete the conversations that have been idle for long"}
	s := settingsOf(cmd).withStore()
	olderThan := cmd.Flags().String("older-than", "", "an `age` such as 30d, 2w or 12h")
	dryRun := cmd.Flags().Bool("dry-run", false, "only say what would go")
	cobra.CheckErr(cmd.MarkFlagRequired("older-than"))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		age, err := config.ParseAge(*olderThan)
		if err != nil {
			return misuse{err}
		}
		kept, err := s.archive()
		if err != nil {
			return err
		}
		infos, trouble := kept.List(cmd.Context())
		var idle []store.Ref
		for _, info := range infos {
			if time.Since(info.Updated) > age {
				idle = append(idle, info.Ref)
			}
		}
		verb := "would delete"
		if !*dryRun {
			if verb, err = "deleted", kept.Store.Forget(cmd.Context(), idle...); err != nil {
				return errors.Join(err, trouble)
			}
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s %d of %s\n", verb, len(idle), term.Count(len(infos), "conversation"))
		return trouble
	}
	return cmd
}
