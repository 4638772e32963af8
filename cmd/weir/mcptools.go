package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/mcphub"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/internal/textfile"
)

// mcpToolCommands use the servers of .mcp.json: in an agent's shell through its
// connections, and elsewhere through ones that last for the command.
func mcpToolCommands() []*cobra.Command {
	return []*cobra.Command{
		{Use: "list [SERVER]", Short: "List the servers' tools", Args: cobra.MaximumNArgs(1), RunE: useMCP},
		{Use: "help TOOL", Short: "Describe a tool and its arguments", Args: cobra.ExactArgs(1), RunE: useMCP},
		{
			Use: "call TOOL [ARGS]", Short: "Call a tool with a JSON object; - reads it from standard input", Args: cobra.RangeArgs(1, 2), RunE: useMCP,
			Example: `  weir mcp call files/read_text_file '{"path": "notes.txt"}'`,
		},
		{Use: "trust", Short: "Approve this repository's own servers, as they are defined now", Args: cobra.NoArgs, RunE: trustMCP},
	}
}

func ownHub() *mcphub.Hub {
	return mcphub.New(mcphub.Options{Workspace: ".", Env: os.Environ(), Approve: func(string) bool { return false }})
}

func useMCP(cmd *cobra.Command, args []string) (err error) {
	args = append(args, "", "")
	c, text := mcphub.Command{Verb: cmd.Name(), Tool: args[0], Args: args[1]}, ""
	if c.Args == "-" {
		given, err := io.ReadAll(io.LimitReader(textfile.NewReader(cmd.InOrStdin()), mcphub.LargestArgs+1))
		if c.Args = string(given); err != nil || len(given) > mcphub.LargestArgs {
			return errors.Join(fmt.Errorf("ARGS must be readable, and at most %d MB", mcphub.LargestArgs>>20), err)
		}
	}
	if socket := os.Getenv(mcphub.SocketVariable); socket != "" {
		text, err = mcphub.Send(socket, c)
	} else {
		hub := ownHub()
		defer hub.Close()
		text, err = hub.Do(cmd.Context(), c)
	}
	if term.Is(cmd.OutOrStdout()) {
		text = term.Safe(text)
	}
	if fmt.Fprint(cmd.OutOrStdout(), text); err != nil {
		return errors.New(term.Safe(err.Error()))
	}
	return nil
}

func trustMCP(cmd *cobra.Command, _ []string) error {
	if os.Getenv(mcphub.SocketVariable) != "" {
		return errors.New("only the user can approve a server, from their own shell")
	}
	approved, err := ownHub().Trust()
	for _, line := range approved {
		fmt.Fprintln(cmd.OutOrStdout(), "trusted", term.Safe(line))
	}
	if err == nil && approved == nil {
		return errors.New("this repository's .mcp.json names no server")
	}
	return err
}
