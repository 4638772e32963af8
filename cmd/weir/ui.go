package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/gateway"
	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/ui"
)

func init() { commands = append(commands, uiCommand) }

func uiCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "ui [LOG|ID|DIR]...", GroupID: groupHistory,
		Short: "Browse conversations in a page, and follow them live",
		Long:  "Serve a page on loopback that shows each request's window beside what was left out of it.\nWith no argument it lists this project's conversations, from Weir's store and the agents' own logs.",
	}
	s := settingsOf(cmd).withStore()
	address := cmd.Flags().String("listen", "127.0.0.1:8485", "the page's loopback `address`")
	all := cmd.Flags().Bool("all", false, "list every project")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if slices.Contains(args, "-") {
			return misuse{errors.New("the page can't follow standard input; use `weir inspect - --html FILE`")}
		}
		finder, err := s.finder()
		if *all {
			finder.Project = ""
		}
		list := func(ctx context.Context) ([]logs.Source, error) { return finder.Resolve(ctx, args) }
		if err == nil && len(args) > 0 {
			_, err = list(cmd.Context())
		}
		if err != nil {
			return err
		}
		listener, err := gateway.Listen(*address)
		if err != nil && !cmd.Flags().Changed("listen") { // another project's page has the usual port
			listener, err = gateway.Listen("0")
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "weir: open http://%s in a browser; Ctrl-C stops it\n", listener.Addr())
		ctx, stop := untilSignal(cmd.Context())
		defer stop()
		return gateway.Serve(ctx, gateway.OwnerOnly(listener), ui.Handler(list, s.Models), time.Second)
	}
	return cmd
}
