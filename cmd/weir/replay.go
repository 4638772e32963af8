package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/replay"
)

func init() { commands = append(commands, replayCommand) }

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "replay [LOG|ID|DIR]...", GroupID: groupHistory,
		Short: "Estimate what Weir would have done to past conversations",
		Long: "Run Weir's engine over past conversations, and estimate their bill, context, cuts and look-ups\n" +
			"with it. It needs no key, and sends and stores nothing.\n\n" + aboutLogs,
		Example: "  weir replay\n  weir replay ~/.claude/projects",
	}
	s := settingsOf(cmd).withStore().withEngine()
	out := withOutput(cmd)
	model := cmd.Flags().String("model", "", "price every request as this `model` (default: the log's own)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *model != "" && s.Models.Lookup(*model).Input == 0 {
			return misuse{fmt.Errorf("no price is known for %q; set one under [models] in weir.toml", *model)}
		}
		sources, _, err := s.sources(cmd.Context(), args)
		if err != nil {
			return err
		}
		o := weir.Options{Ceiling: int(s.Ceiling), Window: int(s.Window), KeepHalf: s.KeepHalf, Models: s.Models}
		results, err := scan(cmd, sources, logs.Whole, func(c *logs.Conversation) (replay.Result, error) {
			result, err := replay.Run(cmd.Context(), c, o, *model)
			if err != nil {
				err = fmt.Errorf("%s: %w", c.Name, err)
			}
			return result, err
		})
		if results == nil {
			return err
		}
		sum := replay.SumOf(results)
		return errors.Join(out(sum, sum.Print), err)
	}
	return cmd
}
