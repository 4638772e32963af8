package main

import (
	"io"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/archive"
	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/store"
)

// settings binds a command's flags to the settings, which are loaded before it runs.
type settings struct {
	config.Settings
	cmd *cobra.Command
}

func settingsOf(cmd *cobra.Command) *settings {
	s := &settings{cmd: cmd}
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := s.Load(".", cmd.Flags(), cmd.ErrOrStderr()); err != nil {
			return misuse{err}
		}
		return nil
	}
	return s
}

// withStore adds --store.
func (s *settings) withStore() *settings {
	s.cmd.Flags().StringVar(&s.Store, "store", "", "the `folder` of logs (default: the user's state folder)")
	config.Mark(s.cmd.Flags(), "store")
	return s
}

// withEngine adds the flags that shape the view.
func (s *settings) withEngine() *settings {
	flags := s.cmd.Flags()
	flags.Var(&s.Ceiling, "ceiling", "the most that a request may hold (default 128k)")
	flags.Var(&s.Window, "window", "the model's window, if Weir doesn't know it")
	flags.BoolVar(&s.KeepHalf, "keep-half", false, "keep the newest half of the history at a cut")
	config.Mark(flags, "ceiling", "window", "keep-half")
	return s
}

// withGateway adds the flags that serve and wrap share.
func (s *settings) withGateway(recallDefault string) *settings {
	flags := s.withStore().withEngine().cmd.Flags()
	flags.StringVar(&s.Upstream, "upstream", "", "the base `URL` for every dialect (default: each one's provider)")
	flags.StringVar(&s.Recall, "recall", "", "the agent's `way` back to what was cut: files, mcp or none (default: "+recallDefault+")")
	flags.BoolVar(&s.Shadow, "shadow", false, "record and estimate, but change no request")
	config.Mark(flags, "upstream", "recall", "shadow")
	return s
}

func (s *settings) folder() (store.Folder, error) {
	if s.Store == "" {
		return store.Default()
	}
	return store.Folder(s.Store), nil
}

// archive opens the store, for all of its projects.
func (s *settings) archive() (archive.Archive, error) {
	folder, err := s.folder()
	return archive.Archive{Store: folder}, err
}

// here names the current project, and the one that a standing gateway logs to.
func here() []string { return []string{config.Root("."), ""} }

// options returns the engine's, for a project whose store is ready to be written.
func (s *settings) options(project string, log io.Writer, level slog.Level) (weir.Options, error) {
	folder, err := s.folder()
	if err == nil {
		err = folder.Prepare(project)
	}
	return weir.Options{
		Store: folder, Project: project, Recall: weir.Recall(s.Recall), Shadow: s.Shadow,
		Ceiling: int(s.Ceiling), Window: int(s.Window), KeepHalf: s.KeepHalf, Models: s.Models,
		Logger: slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: level})),
	}, err
}
