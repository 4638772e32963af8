// Package why answers whether some words are in a model's window, and still current.
package why

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/term"
)

// A Verdict is an answer in one word.
type Verdict string

// The verdicts.
const (
	Never     Verdict = "never"
	Dropped   Verdict = "dropped"
	Revisited Verdict = "revisited" // present, with a later message on the same subject
	Buried    Verdict = "buried"
	Present   Verdict = "present"
)

// deep is how many tokens must follow words for them to count as buried.
const deep = 20_000

// An Answer says what became of some words.
type Answer struct {
	Source  string  `json:"source"`
	Verdict Verdict `json:"verdict"`
	// Explanation is the verdict in a sentence.
	Explanation string `json:"explanation"`
	Found       *Quote `json:"found,omitzero"`
	// DroppedAt is the first request that lacked the words, and DroppedBy the cause.
	DroppedAt int    `json:"dropped_at,omitzero"`
	DroppedBy string `json:"dropped_by,omitzero"`
	// Depth estimates the tokens that follow the words, in a window of Window.
	Depth  int `json:"depth_tokens"`
	Window int `json:"window_tokens"`
	// Related are later messages on the subject, the newest first. For words that aren't present they are the nearest.
	Related []Quote `json:"related"`
	// Unlogged estimates the tokens of the window that the log lacks, and that couldn't be searched.
	Unlogged int `json:"unlogged_tokens"`
}

// A Quote is a line of the conversation.
type Quote struct {
	Kind  inspect.Kind `json:"kind"`
	Label string       `json:"label,omitzero"`
	// Request is the first that could hold it.
	Request  int    `json:"request"`
	InWindow bool   `json:"in_window"`
	Text     string `json:"text"`
}

// ErrNoWords means that there is nothing to look for.
var ErrNoWords = errors.New("give some words to look for, such as \"never touch the migrations\"")

// instructs reports whether a model takes an item for an instruction, unlike an echo of one in a reply or a result.
func instructs(it *inspect.Item) bool {
	return it.Kind == inspect.User || it.Kind == inspect.Instructions || it.Kind == inspect.Prompt || it.Kind == inspect.Summary
}

// Ask looks for words as of request at, which may be the one after the last.
func Ask(a *inspect.Analysis, words string, at int) (Answer, error) {
	phrase := NewPhrase(words)
	if phrase == nil {
		return Answer{}, ErrNoWords
	}
	frame := a.Frames[at-1]
	answer := Answer{Source: a.Name, Verdict: Never, Window: frame.Input, Unlogged: frame.Parts[inspect.Unlogged]}
	past := slices.DeleteFunc(slices.Clone(a.Items), func(it *inspect.Item) bool { return it.Before > at })
	it, text := best(past, phrase, at)
	switch {
	case it == nil:
		answer.Explanation = "Never said or loaded: the log doesn't hold these words."
		answer.Related = related(past, words, at, instructs)
		return answer, nil
	case !it.In(at):
		answer.dropped(a, it, at)
		answer.Related = related(past, words, at, func(other *inspect.Item) bool {
			return other.In(at) && (instructs(other) || phrase.Quote(other.Text) != "")
		})
	default:
		answer.Related = related(past[slices.Index(past, it)+1:], words, at, func(other *inspect.Item) bool {
			return other.Kind == inspect.User && other.In(at) || it.Kind != inspect.User && other.Kind == inspect.Instructions && other.In(at)
		})
		answer.present(a, it, at)
	}
	answer.Found = new(quote(it, text, at))
	return answer, nil
}

// best returns the match that decides: an instruction before an echo, then one in the window, then the latest.
func best(items []*inspect.Item, phrase *Phrase, at int) (found *inspect.Item, text string) {
	top := -1
	for _, it := range slices.Backward(items) {
		rank := 0
		if instructs(it) {
			rank += 2
		}
		if it.In(at) {
			rank++
		}
		if rank <= top {
			continue
		}
		if q := phrase.Quote(it.Text); q != "" {
			found, text, top = it, q, rank
		}
	}
	return found, text
}

func quote(it *inspect.Item, text string, at int) Quote {
	return Quote{it.Kind, term.Line(it.Label, 80), it.Before, it.In(at), text}
}

func (answer *Answer) dropped(a *inspect.Analysis, it *inspect.Item, at int) {
	answer.Verdict, answer.DroppedAt = Dropped, it.Before
	for _, span := range it.Spans {
		if span[1] < at {
			answer.DroppedAt = span[1] + 1
		}
	}
	switch answer.DroppedBy = a.Frames[answer.DroppedAt-1].Cut; {
	case answer.DroppedBy != "":
	case it.Spans == nil && it.Kind == inspect.Results:
		answer.DroppedBy = "excerpt of a large result"
	case it.Spans == nil:
		answer.DroppedBy = logs.Rewind
	default:
		answer.DroppedBy = "change of the prompt"
	}
	answer.Explanation = fmt.Sprintf("Dropped by %s at request %d: the model no longer has these words.", inspect.Article(answer.DroppedBy), answer.DroppedAt)
}

func (answer *Answer) present(a *inspect.Analysis, it *inspect.Item, at int) {
	window := a.Window(at)
	for _, later := range window[slices.Index(window, it)+1:] {
		answer.Depth += a.Frames[at-1].Tokens(later)
	}
	depth := fmt.Sprintf("about %s tokens follow it, in a window of %s.", term.Tokens(answer.Depth), term.Tokens(answer.Window))
	switch {
	case answer.Related != nil:
		answer.Verdict, answer.Explanation = Revisited, "Present, but a later message is on the same subject and may override it; "+depth
	case answer.Depth >= deep:
		answer.Verdict, answer.Explanation = Buried, "Present but buried: "+depth
	default:
		answer.Verdict, answer.Explanation = Present, "Present and current: "+depth
	}
}

// related quotes the last few wanted items that have most of the subject of words in one sentence.
func related(items []*inspect.Item, words string, at int, wanted func(*inspect.Item) bool) (quotes []Quote) {
	stems := subject(words)
	need := len(stems)/2 + 1
	if len(stems) == 2 {
		need = 1
	}
	for _, it := range slices.Backward(items) {
		if len(quotes) < 3 && wanted(it) {
			if text, n := closest(it.Text, stems); n >= need {
				quotes = append(quotes, quote(it, text, at))
			}
		}
	}
	return quotes
}

// Print adds the answer to a screen.
func (answer Answer) Print(s *inspect.Screen) {
	look := map[Verdict]term.Look{Never: term.Red, Dropped: term.Red, Revisited: term.Yellow, Buried: term.Yellow, Present: term.Green}[answer.Verdict]
	s.Linef("")
	s.Wrap("", look, answer.Explanation)
	show := func(q Quote) {
		about := fmt.Sprintf("%s, from request %d", q.Kind, q.Request)
		if q.Label != "" {
			about += ": " + q.Label
		}
		if !q.InWindow {
			about += " (out of the window)"
		}
		s.Wrap("  ", term.Dim, about)
		s.Wrap("  > ", "", q.Text)
	}
	if answer.Found != nil {
		show(*answer.Found)
	}
	if answer.Related != nil {
		s.Heading(map[Verdict]string{Never: "The nearest words", Dropped: "What the window has on the subject", Revisited: "Later on the same subject"}[answer.Verdict], "")
	}
	for _, q := range answer.Related {
		show(q)
	}
	advice := map[Verdict]string{
		Never:     "Say it, or put it in the instruction file that your agent loads.",
		Dropped:   "Say it again, or put it in the agent's instruction file. Under `weir wrap` your words survive every cut.",
		Revisited: "If the two disagree, say which one holds.",
		Buried:    "Models heed less what is far back in a long window. Say it again where it matters.",
	}[answer.Verdict]
	if answer.Verdict == Never && answer.Unlogged > 1000 {
		advice = fmt.Sprintf("About %s tokens of the window aren't in this log, such as the system prompt and perhaps instruction files; "+
			"`weir wrap` records them too. ", term.Tokens(answer.Unlogged)) + advice
	}
	if advice != "" {
		s.Linef("")
		s.Wrap("", term.Dim, advice)
	}
}
