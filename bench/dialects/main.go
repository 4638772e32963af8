// Dialects replays recorded conversations through the transport to the strict
// offline provider, once in each dialect, and prints a Markdown table of how
// the views compare with Anthropic's.
//
//	go run ./bench/dialects RECORDING...
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"strconv"

	"github.com/weir/weir/bench/internal/recording"
	"github.com/weir/weir/bench/internal/report"
	"github.com/weir/weir/wire"
)

func main() {
	log.SetFlags(0)
	thinking := flag.Bool("thinking", false, "replay the recorded reasoning, which Chat Completions never sends back")
	flag.Parse()
	recordings, err := recording.Load(flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	dialects := []*wire.Dialect{wire.Anthropic, wire.Responses, wire.Chat, wire.Gemini}
	scores := make([]score, len(dialects))
	for n, r := range recordings {
		var reference *outcome
		for i, d := range dialects {
			o, err := replay(context.Background(), d, r, *thinking)
			if err != nil {
				log.Fatalf("%s in %s: %v", flag.Arg(n), d.Name, err)
			}
			for _, why := range o.Rejections {
				log.Printf("%s in %s was rejected: %s", flag.Arg(n), d.Name, why)
			}
			if d == wire.Anthropic {
				reference = o
			}
			scores[i].add(r, o, reference)
		}
	}
	report.Header("Dialect", "Requests", "Rejected", "Cuts", "Mean view", "Peak view",
		"Cuts at the same step", "Digest lines shared", "Names shared", "User's messages kept")
	for i, s := range scores {
		report.Row(dialects[i].Name, strconv.Itoa(s.requests), strconv.Itoa(s.rejected), strconv.Itoa(s.cuts),
			strconv.Itoa(s.tokens/max(s.requests-s.rejected, 1)), strconv.Itoa(s.peak),
			s.steps.String(), s.lines.String(), s.names.String(), fmt.Sprintf("%d of %d", s.kept.part, s.kept.whole))
	}
}
