package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weir/weir/store"
)

func init() { commands = append(commands, forgetCommand) }

func forgetCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "forget ID...", GroupID: groupHistory, Args: cobra.MinimumNArgs(1), Short: "Delete conversations from the store"}
	s := settingsOf(cmd).withStore()
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		kept, err := s.archive()
		if err != nil {
			return err
		}
		refs := make([]store.Ref, len(ids))
		for i, id := range ids {
			if refs[i], err = kept.Find(cmd.Context(), id); err != nil {
				return err
			}
		}
		if err := kept.Store.Forget(cmd.Context(), refs...); err != nil {
			return err
		}
		for _, ref := range refs {
			fmt.Fprintln(cmd.OutOrStdout(), "forgot", ref.ID)
		}
		return nil
	}
	return cmd
}
