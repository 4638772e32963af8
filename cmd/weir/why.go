package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/why"
)

func init() { commands = append(commands, whyCommand) }

func whyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "why WORDS [LOG|ID]", GroupID: groupHistory,
		Short: "Say whether some words are still in the model's window, and current",
		Long: "Say whether some words were never said or loaded, were dropped, are buried, or have a later message\n" +
			"on the same subject. Case, spacing, punctuation and Korean particles don't matter.\n\n" + aboutLogs,
		Example: `  weir why "never touch the migrations"`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 {
				return errors.New("give the words in quotes, and then at most one log")
			}
			return nil
		},
	}
	s := settingsOf(cmd).withStore()
	at := withAt(cmd, "the next")
	out := withOutput(cmd)
	cmd.Flags().Lookup("all").Hidden = true // it has no long list
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		sources, several, err := s.sources(cmd.Context(), args[1:])
		if err != nil {
			return err
		} else if several {
			return misuse{errors.New("why takes one conversation, not a folder")}
		}
		a, err := s.analyse(cmd, sources[0])
		if err != nil {
			return err
		}
		n, err := at(a, len(a.Frames))
		if err != nil {
			return err
		}
		answer, err := why.Ask(a, args[0], n)
		if err != nil {
			return misuse{err}
		}
		return out(answer, func(screen *inspect.Screen) {
			screen.Title(inspect.Survey(a.Conversation, a.Prices))
			answer.Print(screen)
		})
	}
	return cmd
}
