package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/demo"
)

func init() { commands = append(commands, demoCommand) }

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo [DIR]", GroupID: groupGateway, Args: cobra.MaximumNArgs(1),
		Short: "See Weir work on a folder's files, with a scripted model and no key",
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := filepath.Abs(append(args, ".")[0])
			if err != nil {
				return err
			}
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			return demo.Run(ctx, cmd.OutOrStdout(), dir)
		},
	}
}
