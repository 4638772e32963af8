package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/internal/ui"
)

func init() { commands = append(commands, inspectCommand) }

const aboutLogs = "A LOG is from Claude Code, Codex, pi, Gemini CLI, `opencode export` or mini-swe-agent, or is ATIF or\n" +
	"a plain array of messages; - is standard input. With none, it takes this project's newest conversation."

func inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "inspect [LOG|ID|DIR]...", GroupID: groupHistory,
		Short: "Show what fills a conversation's window, and what it cost",
		Long: "Show what fills a conversation's window, the bill, each cache miss, and what may mislead the model.\n" +
			"For several logs or a folder of them, show their totals.\n\n" + aboutLogs,
		Example: "  weir inspect\n  weir inspect session.jsonl --at 40\n  weir inspect ~/.claude/projects",
	}
	s := settingsOf(cmd).withStore()
	at := withAt(cmd, "the last")
	out := withOutput(cmd)
	page := cmd.Flags().String("html", "", "save the conversation as one page in this `file`")
	cmd.MarkFlagsMutuallyExclusive("json", "html")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		sources, several, err := s.sources(cmd.Context(), args)
		switch {
		case err != nil:
			return err
		case several && (cmd.Flags().Changed("at") || *page != ""):
			return misuse{errors.New("--at and --html take one conversation, not several or a folder")}
		case several:
			all, err := scan(cmd, sources, logs.Totals, func(c *logs.Conversation) (inspect.Overview, error) {
				return inspect.Survey(c, inspect.PricesOf(s.Models)), nil
			})
			if all == nil {
				return err
			}
			sum := inspect.SumOf(all, inspect.PricesOf(s.Models))
			return errors.Join(out(sum, func(screen *inspect.Screen) { screen.Sum(sum) }), err)
		}
		a, err := s.analyse(cmd, sources[0])
		if err != nil {
			return err
		}
		n, err := at(a, a.Last())
		if err != nil {
			return err
		}
		if *page != "" {
			return savePage(cmd.ErrOrStderr(), *page, a, n)
		}
		report := a.Report(n)
		return out(report, func(screen *inspect.Screen) { screen.Report(report) })
	}
	return cmd
}

func savePage(log io.Writer, path string, a *inspect.Analysis, at int) error {
	if old, err := os.ReadFile(path); err == nil {
		if _, err := logs.Parse(old); err == nil {
			return misuse{fmt.Errorf("%s is a log, and --html names the page to write: weir inspect LOG --html PAGE", path)}
		}
	}
	page, err := ui.Save(a, at)
	if err == nil {
		err = os.WriteFile(path, page, 0o600)
	}
	if err == nil {
		fmt.Fprintf(log, "weir: saved %s. It holds the whole conversation, so read it before you share it.\n", path)
	}
	return err
}

// withAt adds --at, and returns a function that gives the request which it names.
func withAt(cmd *cobra.Command, otherwise string) func(a *inspect.Analysis, otherwise int) (int, error) {
	at := cmd.Flags().Int("at", 0, "look at request `N`, from 1 (default: "+otherwise+")")
	return func(a *inspect.Analysis, otherwise int) (int, error) {
		if !cmd.Flags().Changed("at") {
			return otherwise, nil
		}
		if err := a.Check(*at); err != nil {
			return 0, misuse{err}
		}
		return *at, nil
	}
}

// withOutput adds --json and --all, and returns a function that prints a result as they ask.
func withOutput(cmd *cobra.Command) func(result any, draw func(*inspect.Screen)) error {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	all := cmd.Flags().Bool("all", false, "print long lists in full")
	return func(result any, draw func(*inspect.Screen)) error {
		w := cmd.OutOrStdout()
		if *asJSON {
			return printJSON(w, result)
		}
		screen := &inspect.Screen{Style: term.StyleOf(w), Columns: max(min(term.Columns(w), 120), 60), All: *all}
		draw(screen)
		_, err := io.WriteString(w, screen.String())
		return err
	}
}

func (s *settings) finder() (logs.Finder, error) {
	folder, err := s.folder()
	return logs.Finder{Store: folder, Project: config.Root(".")}, err
}

// sources returns the logs that args name, or else the project's newest. It
// also says whether they ask for several, as a folder does even if it holds one.
func (s *settings) sources(ctx context.Context, args []string) (_ []logs.Source, several bool, _ error) {
	finder, err := s.finder()
	if err != nil {
		return nil, false, err
	}
	all, err := finder.Resolve(ctx, args)
	if len(args) > 0 {
		if err == nil && all == nil {
			err = fmt.Errorf("%s holds no .json or .jsonl file", args[0])
		}
		return all, len(all) > 1 || len(all) == 1 && all[0].Found, err
	}
	if newest := logs.Newest(ctx, all); newest != nil {
		return []logs.Source{newest.Source}, false, nil
	}
	return nil, false, errors.Join(fmt.Errorf("found no conversation of %s, in Weir's store or in the logs of Claude Code, Codex, pi or Gemini CLI. "+
		"Name a log, or run this in a project where an agent has worked", finder.Project), err)
}

func (s *settings) analyse(cmd *cobra.Command, source logs.Source) (*inspect.Analysis, error) {
	c, err := source.Read(cmd.Context())
	if err != nil {
		return nil, err
	}
	warnOfSkips(cmd.ErrOrStderr(), c)
	return inspect.Analyse(c, s.Models), nil
}

func warnOfSkips(w io.Writer, c *logs.Conversation) {
	for _, sentence := range inspect.Skips(c.Skipped) {
		fmt.Fprintf(w, "weir: %s: %s\n", term.Safe(c.Name), term.Safe(sentence))
	}
}

// scan is [logs.Scan] with warnings, and with progress once it has taken a while.
func scan[T any](cmd *cobra.Command, sources []logs.Source, depth logs.Depth, do func(*logs.Conversation) (T, error)) ([]T, error) {
	meter := newMeter(cmd.ErrOrStderr(), "read %d of %d logs")
	defer meter.clear()
	results, err := logs.Scan(cmd.Context(), sources, depth, func(done int) { meter.show(done, len(sources)) }, func(c *logs.Conversation) (T, error) {
		if c.Skipped != nil {
			meter.clear()
			warnOfSkips(cmd.ErrOrStderr(), c)
		}
		return do(c)
	})
	if results == nil && err == nil {
		err = fmt.Errorf("none of the files is a log. Each is %w", logs.ErrUnknown)
	}
	return results, err
}

// A meter shows progress: in place on a terminal, and elsewhere in a line now and then.
type meter struct {
	mu     sync.Mutex
	w      io.Writer
	format string
	due    time.Time
	drawn  bool
}

func newMeter(w io.Writer, format string) *meter {
	return &meter{w: w, format: "weir: " + format, due: time.Now().Add(time.Second)}
}

func (m *meter) show(done, total int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Now().Before(m.due) {
		return
	}
	if m.drawn = term.Is(m.w); m.drawn {
		fmt.Fprintf(m.w, "\r"+m.format, done, total)
		m.due = time.Now().Add(100 * time.Millisecond)
	} else {
		fmt.Fprintf(m.w, m.format+"\n", done, total)
		m.due = time.Now().Add(5 * time.Second)
	}
}

func (m *meter) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.drawn {
		fmt.Fprint(m.w, "\r\x1b[K")
	}
	m.drawn = false
}
