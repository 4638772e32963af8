package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/internal/gateway"
)

func init() { commands = append(commands, serveCommand) }

const defaultListen = "127.0.0.1:8484"

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", GroupID: groupGateway, Args: cobra.NoArgs,
		Short:   "Run a standing gateway for any agent",
		Example: "  weir serve --recall files\n  weir serve --upstream http://localhost:8080 --window 8k",
	}
	s := settingsOf(cmd).withGateway("none").withListen()
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		o, err := s.options("", cmd.ErrOrStderr(), slog.LevelInfo)
		if err != nil {
			return fmt.Errorf("the store can't be written: %w", err)
		}
		paceCollector()
		var tally gateway.Tally
		o.OnRequest = tally.Add
		handler, err := gateway.New(gateway.Everywhere(s.Upstream), o)
		if err != nil {
			return misuse{err}
		}
		listener, err := gateway.Listen(s.Listen)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "weir: listening on http://%s, logging to %s\n", listener.Addr(), o.Store)
		ctx, stop := untilSignal(cmd.Context())
		defer stop()
		err = gateway.Serve(ctx, listener, handler, 5*time.Minute)
		fmt.Fprint(cmd.ErrOrStderr(), tally.Report(s.Shadow))
		return err
	}
	return cmd
}

func (s *settings) withListen() *settings {
	s.cmd.Flags().StringVar(&s.Listen, "listen", defaultListen, "the gateway's loopback `address`")
	config.Mark(s.cmd.Flags(), "listen")
	return s
}

// untilSignal ends at the first interrupt, and lets a second one kill the program.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
