package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/internal/gateway"
	"github.com/weir/weir/internal/wrap"
)

func init() { commands = append(commands, wrapCommand) }

func wrapCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "wrap [flags] AGENT [ARGS...]", GroupID: groupGateway, ValidArgs: wrap.Agents(),
		Short: "Run an agent through a private gateway",
		Long: "Run an agent through a private gateway, and exit with its status. None of your files is edited.\n\n" +
			"AGENT is " + strings.Join(wrap.Agents(), ", ") + ", or any program that takes the usual base URL variables.\n" +
			"Weir's flags go before it, and its own after.",
		Example: "  weir wrap claude\n  weir wrap codex exec \"fix the failing test\"\n  weir wrap -- python agent.py",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("name an agent: %s, or any command after --", strings.Join(wrap.Agents(), ", "))
			}
			return nil
		},
	}
	cmd.Flags().SetInterspersed(false)
	s := settingsOf(cmd).withGateway("files for the known agents, else none")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return s.wrap(cmd.Context(), args) }
	return cmd
}

func (s *settings) wrap(ctx context.Context, command []string) error {
	var warnings heldLog
	o, err := s.options(config.Root("."), &warnings, slog.LevelWarn)
	if err != nil {
		return fmt.Errorf("the store can't be written: %w", err)
	}
	listener, err := gateway.Listen("127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	door, err := s.door(listener.Addr().String(), o.Project)
	if err != nil {
		return err
	}
	launch, err := wrap.Prepare(command, os.Environ(), dir, door)
	if err != nil {
		return err
	}
	defer launch.Close()
	if s.Upstream != "" {
		launch.Upstream = wrap.Upstream(gateway.Everywhere(s.Upstream))
	}
	if o.Recall == "" && launch.ReadsFiles {
		o.Recall = weir.RecallFiles
	}
	var tally gateway.Tally
	o.OnRequest = tally.Add
	handler, err := gateway.New(gateway.Upstreams(launch.Upstream), o)
	if err != nil {
		return misuse{err}
	}

	var arrived atomic.Bool
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() {
		served <- gateway.Serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			arrived.CompareAndSwap(false, r.Method == http.MethodPost)
			handler.ServeHTTP(w, r)
		}), time.Second)
	}()
	status, err := launch.Run(os.Stdin, os.Stdout, os.Stderr)
	stop()
	if serveErr := <-served; serveErr != nil {
		o.Logger.Error("the gateway stopped", "error", serveErr)
	}
	if err != nil {
		return err
	}

	warnings.flush(os.Stderr)
	switch report := tally.Report(s.Shadow); {
	case report != "" || launch.Direct:
		fmt.Fprint(os.Stderr, report)
	case arrived.Load():
		fmt.Fprintln(os.Stderr, "weir: requests arrived, but the provider answered none of them")
	default:
		fmt.Fprintf(os.Stderr, "weir: no traffic arrived. If %s did call a model, it went around Weir.\n", command[0])
	}
	if status != 0 {
		return exitStatus(status)
	}
	return nil
}

// door describes a gateway to an agent, with the way back that --recall asks for.
func (s *settings) door(address, project string) (wrap.Gateway, error) {
	door := wrap.Gateway{URL: "http://" + address}
	folder, err := s.folder()
	if err != nil {
		return door, err
	}
	switch weir.Recall(s.Recall) {
	case "", weir.RecallFiles:
		door.Files = folder.ProjectDir(project)
	case weir.RecallMCP:
		// The agent starts the server with a PATH and in a folder of its own choosing.
		self, selfErr := os.Executable()
		dir, dirErr := filepath.Abs(string(folder))
		door.MCP, err = []string{self, "mcp", "serve", "--store", dir}, errors.Join(selfErr, dirErr)
	case weir.RecallNone:
	default:
		err = misuse{fmt.Errorf("recall is %q: use files, mcp or none", s.Recall)}
	}
	return door, err
}

// A heldLog keeps warnings until the agent gives the terminal back.
type heldLog struct {
	mu      sync.Mutex
	lines   []string
	dropped int
}

func (l *heldLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.lines) < 10 {
		l.lines = append(l.lines, string(line))
	} else {
		l.dropped++
	}
	return len(line), nil
}

func (l *heldLog) flush(w io.Writer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, line := range l.lines {
		fmt.Fprint(w, "weir: ", line)
	}
	if l.dropped > 0 {
		fmt.Fprintf(w, "weir: and %d more warnings\n", l.dropped)
	}
}
