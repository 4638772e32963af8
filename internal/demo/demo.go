// Package demo shows Weir at work with no key: a scripted agent reads real
// files through the real gateway, against the offline provider.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/archive"
	"github.com/weir/weir/internal/gateway"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/models"
	"github.com/weir/weir/store"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

// A run is the agent's work, once.
type run struct {
	sizes []int
	bill  float64
	// last is the final request, as the model got it.
	last *weirtest.Request
}

// Run writes the demo for the files in dir. It leaves nothing behind.
func Run(ctx context.Context, w io.Writer, dir string) error {
	p, err := survey(dir)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "weir-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	s := term.StyleOf(w)
	fmt.Fprintf(w, "A scripted agent reads %s in %s, with and without Weir.\n", term.Count(p.files, "file"), term.Safe(p.about))
	fmt.Fprintln(w, s.In(term.Dim, "The model is scripted and runs offline. The gateway, the cuts and the store are real."))
	without, err := p.run(ctx, nil)
	if err != nil {
		return err
	}
	with, err := p.run(ctx, &weir.Options{Store: store.Folder(folder), Recall: weir.RecallFiles, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	kept := archive.Archive{Store: store.Folder(folder)}
	infos, err := kept.List(ctx)
	if len(infos) == 0 {
		return errors.Join(errors.New("the gateway logged nothing"), err)
	}
	log, err := kept.Open(ctx, infos[0].ID)
	if err != nil {
		return err
	}

	fmt.Fprintf(w, "\n%s   %s with Weir   %s without\n", s.In(term.Bold, "Tokens in each request"), s.In(term.Cyan, "█"), s.In(term.Dim, "░"))
	fmt.Fprint(w, s.Chart(with.sizes, without.sizes, min(term.Columns(w)-10, 68), 10))
	fmt.Fprintf(w, "\n%14s %12s %8s\n", "", "peak context", "bill")
	fmt.Fprintf(w, "%-14s %12s %8s\n", "without Weir", term.Tokens(slices.Max(without.sizes)), term.Dollars(without.bill))
	fmt.Fprintf(w, "%-14s %12s %8s   %s\n", "with Weir", term.Tokens(slices.Max(with.sizes)), term.Dollars(with.bill), term.Count(log.Cuts, "cut"))
	fmt.Fprintln(w, s.In(term.Dim, "The offline provider's usage, at "+model+" list prices, cache writes included."))

	fmt.Fprintf(w, "\n%s\n", s.In(term.Bold, "The digest in the last request, abridged"))
	quote(w, s, abridge(with.last.All(weirtest.Text)))
	return p.recall(ctx, w, kept, log.ID)
}

func (p *project) run(ctx context.Context, o *weir.Options) (r run, err error) {
	url, err := serve(ctx, &weirtest.Provider{Script: p.script(&r.last)})
	if err == nil && o != nil {
		var h http.Handler
		if h, err = gateway.New(gateway.Everywhere(url), *o); err == nil {
			url, err = serve(ctx, h)
		}
	}
	var usages []wire.Usage
	if err == nil {
		usages, err = p.work(ctx, url)
	}
	prices := models.Table{}.Lookup(model)
	for _, u := range usages {
		r.sizes, r.bill = append(r.sizes, u.Input), r.bill+prices.Bill(u).Total()
	}
	return r, err
}

func serve(ctx context.Context, h http.Handler) (url string, err error) {
	l, err := gateway.Listen("127.0.0.1:0")
	if err != nil {
		return "", err
	}
	go gateway.Serve(ctx, l, h, 0) //nolint:errcheck // the agent's request would fail too
	return "http://" + l.Addr().String(), nil
}

// abridge keeps the first lines of each section of the digest among texts.
func abridge(texts []weirtest.Block) (lines []string) {
	for _, b := range texts {
		if !strings.Contains(b.Text, "</weir-") {
			continue
		}
		since := 0
		for line := range strings.SplitSeq(strings.TrimSpace(b.Text), "\n") {
			if since++; strings.HasPrefix(line, "## ") && !strings.Contains(line, "\t") && isSection(line) || strings.HasPrefix(line, "</weir-") {
				since = 0
			}
			if since <= 2 {
				lines = append(lines, line)
			} else if since == 3 {
				lines = append(lines, "…")
			}
		}
	}
	return lines
}

// isSection tells the digest's own headings from those of a quoted document.
func isSection(line string) bool {
	return slices.ContainsFunc([]string{"Your latest", "Working set", "Recent steps", "Names seen"}, func(title string) bool {
		return strings.HasPrefix(line[3:], title)
	})
}

func quote(w io.Writer, s term.Style, lines []string) {
	for _, line := range lines {
		fmt.Fprintln(w, s.In(term.Dim, "  │"), term.Line(line, term.Columns(w)-5))
	}
}

// recall reads the first result back from the store, and checks it.
func (p *project) recall(ctx context.Context, w io.Writer, kept archive.Archive, id string) error {
	s, handle := term.StyleOf(w), archive.Handle{ID: id, Step: 1, Result: 1}
	text, err := kept.Recall(ctx, handle)
	if err != nil {
		return err
	}
	if text != p.text[p.pages[0]] {
		return fmt.Errorf("recalling %s gave another text than the agent had read", handle)
	}
	fmt.Fprintf(w, "\n%s   weir recall %s --lines 1:3\n", s.In(term.Bold, "Nothing is lost"), handle)
	lines := strings.Split(text, "\n")
	quote(w, s, lines[:min(3, len(lines))])
	fmt.Fprintf(w, "That result left the view at the first cut. All %s came back exactly.\n", term.Count(len(text), "byte"))
	fmt.Fprintf(w, "\nTo use Weir on your own agent: %s\n", s.In(term.Bold, "weir wrap claude"))
	return nil
}
