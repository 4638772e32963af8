package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/internal/wrap"
)

func init() { commands = append(commands, setupCommand) }

func setupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "setup AGENT", GroupID: groupGateway, Args: cobra.ExactArgs(1), ValidArgs: wrap.Agents(),
		Short: "Print the settings that point an agent or its editor extension at `weir serve`",
	}
	s := settingsOf(cmd).withStore().withListen()
	cmd.Flags().StringVar(&s.Recall, "recall", "", "the agent's `way` back to what was cut: files, mcp or none (default: files)")
	config.Mark(cmd.Flags(), "recall")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		address := strings.TrimPrefix(s.Listen, ":")
		if !strings.Contains(address, ":") {
			address = "127.0.0.1:" + address
		}
		door, err := s.door(address, "")
		if err != nil {
			return err
		}
		text, err := wrap.Setup(args[0], door)
		if err != nil {
			return misuse{err}
		}
		serve := fmt.Sprintf("weir serve --listen %s --recall %s", address, cmp.Or(s.Recall, "files"))
		if s.Store != "" {
			serve += ` --store "` + s.Store + `"`
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s\nKeep this running:\n\n%s\n", text, serve)
		return nil
	}
	return cmd
}
