package main

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/mcpserver"
)

func init() { commands = append(commands, mcpCommand) }

func mcpCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "mcp", GroupID: groupOther, Short: "Use the tools of MCP servers, or offer recall and grep as one"}
	cmd.AddCommand(append(mcpToolCommands(), mcpServeCommand())...)
	return cmd
}

func mcpServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Args: cobra.NoArgs,
		Short: "Offer recall and grep on standard input and output, for --recall mcp",
	}
	s := settingsOf(cmd).withStore()
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		kept, err := s.archive()
		if err != nil {
			return err
		}
		return mcpserver.New(kept, version()).Run(cmd.Context(), &mcp.StdioTransport{})
	}
	return cmd
}
