package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/wrap"
)

func init() { commands = append(commands, setupCommand) }

func setupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "setup AGENT", GroupID: groupGateway, Args: cobra.ExactArgs(1), ValidArgs: wrap.Agents(),
		Short: "Print the settings that point an agent or its editor extension at `weir serve`",
	}
	s := settingsOf(cmd).withStore().withListen()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		folder, err := s.folder()
		if err != nil {
			return err
		}
		address := strings.TrimPrefix(s.Listen, ":")
		if !strings.Contains(address, ":") {
			address = "127.0.0.1:" + address
		}
		text, err := wrap.Setup(args[0], wrap.Gateway{URL: "http://" + address, Files: folder.ProjectDir("")})
		if err != nil {
			return misuse{err}
		}
		fmt.Fprint(cmd.OutOrStdout(), text)
		return nil
	}
	return cmd
}
