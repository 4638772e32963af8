package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/about"
	"github.com/weir/weir/internal/archive"
	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/store"
)

func init() { commands = append(commands, grepCommand) }

func grepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "grep PATTERN [ID]", GroupID: groupHistory,
		Short: "Search this project's conversations, the parts that were cut included",
		Long: "Search this project's conversations and those of `weir serve`, or just one, with a regular\n" +
			"expression. Each hit is HANDLE, LINE and the text, for `weir recall HANDLE --lines LINE`.\nIt exits with 1 if nothing matches.\n\n" +
			"--about takes the place of PATTERN, and ranks by meaning. It sends the conversations' text to the\n" +
			"OpenAI-compatible endpoint that you name, with $" + embeddingsKey + " if that is set.",
		Example: "  weir grep -i 'migrat(e|ion)'\n  weir grep --about \"why the build broke\" --embeddings-url http://127.0.0.1:8080",
	}
	s, flags := settingsOf(cmd).withStore(), cmd.Flags()
	fixed := flags.BoolP("fixed-strings", "F", false, "take PATTERN as plain text")
	ignoreCase := flags.BoolP("ignore-case", "i", false, "match any letter case")
	all := flags.Bool("all", false, "search every project")
	query := flags.String("about", "", "rank passages by how near their meaning is to this `query`")
	limit := flags.UintP("limit", "n", 10, "with --about, show this `many`")
	flags.StringVar(&s.Embeddings.URL, "embeddings-url", "", "with --about, the endpoint's base `URL`")
	flags.StringVar(&s.Embeddings.Model, "embeddings-model", "", "with --about, the `model` to ask it for")
	config.Mark(flags, "embeddings-url", "embeddings-model")
	cmd.MarkFlagsMutuallyExclusive("about", "fixed-strings")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("about") {
			return cobra.MaximumNArgs(1)(cmd, args)
		}
		return cobra.RangeArgs(1, 2)(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("about") {
			hits, err := s.rank(cmd, *query, int(*limit), s.stored(cmd.Context(), *all, args))
			return printHits(cmd.OutOrStdout(), slices.Values(hits), &err)
		}
		pattern, err := archive.Compile(args[0], *fixed, *ignoreCase)
		if err != nil {
			return misuse{err}
		}
		return printHits(cmd.OutOrStdout(), matches(pattern, s.stored(cmd.Context(), *all, args[1:]), &err), &err)
	}
	return cmd
}

// printHits returns the trouble that finding them met, once they are all printed.
func printHits(w io.Writer, hits iter.Seq[archive.Passage], trouble *error) error {
	style, out, found := term.StyleOf(w), bufio.NewWriter(w), false
	for hit := range hits {
		found = true
		fmt.Fprintf(out, "%s %s %s\n", style.In(term.Cyan, hit.Handle.String()), style.In(term.Dim, fmt.Sprint(hit.Line, ":")), term.Safe(hit.Text))
	}
	if err := errors.Join(out.Flush(), *trouble); err != nil || found {
		return err
	}
	return exitStatus(1)
}

// matches yields the lines that match. A damaged log adds to trouble, and doesn't end the rest.
func matches(pattern archive.Pattern, logs iter.Seq2[storedLog, error], trouble *error) iter.Seq[archive.Passage] {
	return func(yield func(archive.Passage) bool) {
		for log, err := range logs {
			*trouble = errors.Join(*trouble, err)
			for _, passage := range log.passages {
				for hit := range pattern.Hits(passage) {
					if !yield(hit) {
						return
					}
				}
			}
		}
	}
}

const embeddingsKey = "WEIR_EMBEDDINGS_KEY"

// rank returns the passages nearest in meaning to a query, each on one line after its score.
func (s *settings) rank(cmd *cobra.Command, query string, limit int, logs iter.Seq2[storedLog, error]) (hits []archive.Passage, trouble error) {
	if strings.TrimSpace(query) == "" {
		return nil, misuse{errors.New("--about needs a query, such as \"why the build broke\"")}
	}
	if s.Embeddings.URL == "" {
		return nil, misuse{fmt.Errorf("--about needs an OpenAI-compatible embeddings endpoint: give --embeddings-url, or url under [embeddings] in %s", config.UserFile())}
	}
	endpoint, err := about.NewEndpoint(s.Embeddings.URL, s.Embeddings.Model, os.Getenv(embeddingsKey))
	if err != nil {
		return nil, misuse{err}
	}
	search, err := about.NewSearch(cmd.Context(), endpoint, query, limit)
	if err != nil {
		return nil, err
	}
	meter := newMeter(cmd.ErrOrStderr(), "embedded %d of a conversation's %d new passages")
	defer meter.clear()
	for log, err := range logs {
		if trouble = errors.Join(trouble, err); err != nil {
			continue
		}
		if err := search.Add(cmd.Context(), log.dir, log.passages, meter.show); err != nil {
			return nil, err
		}
	}
	for _, hit := range search.Hits {
		hit.Text = fmt.Sprintf("(%.2f) %s", hit.Score, term.Line(hit.Text, 300))
		hits = append(hits, hit.Passage)
	}
	return hits, trouble
}

// A storedLog is a conversation's folder and its texts.
type storedLog struct {
	dir      string
	passages []archive.Passage
}

// stored yields the conversation in id, or else those of this project or of all.
// A damaged log is an error that doesn't end the rest.
func (s *settings) stored(ctx context.Context, all bool, id []string) iter.Seq2[storedLog, error] {
	return func(yield func(storedLog, error) bool) {
		kept, err := s.archive()
		var infos []store.Info
		switch {
		case err != nil:
		case len(id) > 0:
			var ref store.Ref
			if ref, err = kept.Find(ctx, id[0]); err == nil {
				infos = []store.Info{{Ref: ref}}
			}
		default:
			if !all {
				kept.Projects = here()
			}
			infos, err = kept.List(ctx)
		}
		if err != nil && !yield(storedLog{}, err) {
			return
		}
		for _, info := range infos {
			if !yield(readPassages(ctx, kept.Store, info.Ref)) {
				return
			}
		}
	}
}

func readPassages(ctx context.Context, s store.Store, ref store.Ref) (storedLog, error) {
	read := storedLog{dir: s.Dir(ref)}
	log, err := weir.ReadLog(ctx, s, ref)
	if err != nil {
		return read, err
	}
	for passage, err := range archive.Passages(log, "") {
		if err != nil {
			return read, err
		}
		read.passages = append(read.passages, passage)
	}
	return read, nil
}
