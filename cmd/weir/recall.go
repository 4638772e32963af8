package main

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/archive"
	"github.com/weir/weir/internal/term"
)

func init() { commands = append(commands, recallCommand) }

func recallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "recall HANDLE", GroupID: groupHistory, Args: cobra.ExactArgs(1),
		Short: "Read a conversation, a step or a result back exactly",
		Long:  "Read back exactly what a handle names: ID for a conversation, ID:STEP for a step, or\nID:STEP.RESULT for one tool result. `weir list` and `weir grep` print handles.",
	}
	s := settingsOf(cmd).withStore()
	lines := cmd.Flags().String("lines", "", "only the lines `A:B`, counted from 1")
	asJSON := cmd.Flags().Bool("json", false, "print the steps' messages as the client sent them, images and all")
	cmd.MarkFlagsMutuallyExclusive("lines", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		handle, err := archive.ParseHandle(args[0])
		if err != nil {
			return misuse{err}
		}
		kept, err := s.archive()
		if err != nil {
			return err
		}
		if *asJSON {
			log, steps, err := kept.Steps(cmd.Context(), handle)
			if err != nil {
				return err
			}
			var messages []jsontext.Value
			for _, step := range steps {
				for _, m := range slices.Concat(step.Reply, step.Back) {
					messages = append(messages, log.Dialect().Encode(m)[0])
				}
			}
			return printJSON(cmd.OutOrStdout(), messages)
		}
		text, err := kept.Recall(cmd.Context(), handle)
		if err != nil {
			return err
		}
		if text, err = archive.Lines(text, *lines); err != nil {
			return misuse{err}
		}
		if term.Is(cmd.OutOrStdout()) {
			text = term.Safe(text)
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), text)
		return err
	}
	return cmd
}
