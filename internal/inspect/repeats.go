package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/view"
)

// A tally groups results under keys, and keeps the groups that grew long enough.
type tally struct {
	open map[string][]*Item
	keys []string
	long map[string][]*Item
}

// add extends a key's group, or starts it afresh if its last result is more than gap requests back.
func (t *tally) add(key string, it *Item, gap int) {
	const often = 3
	group := t.open[key]
	if n := len(group); n > 0 && it.Before == group[n-1].Before { // made together, so neither could learn from the other
		return
	} else if n > 0 && it.Before-group[n-1].Before > gap {
		group = nil
	}
	group = append(group, it)
	if t.open[key] = group; len(group) >= often && len(group) > len(t.long[key]) {
		if t.long[key] == nil {
			t.keys = append(t.keys, key)
		}
		t.long[key] = group
	}
}

func newTally() *tally { return &tally{open: map[string][]*Item{}, long: map[string][]*Item{}} }

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// loops finds a call that keeps giving the same result, with no edit between. Waiting for something is no loop.
func loops(results []*Item) []Finding {
	t := newTally()
	for _, it := range results {
		switch {
		case it.Act.Changes != nil && !it.Failed:
			clear(t.open)
		case !containsAny(strings.ToLower(it.Label), "sleep", "wait", "stdin", "taskoutput", "bashoutput", "poll", `"keystrokes":""`, `"keystrokes": ""`):
			t.add(it.Tool+it.Call.Text+steady(it.Text), it, 4)
		}
	}
	f := Finding{
		Kind: "loop", Harm: "distraction", Title: "The agent repeated a call that kept giving the same result",
		Remedy: "Interrupt it, and say what to try instead. A history full of one move invites more of it, so rewind or cut.",
	}
	for _, key := range t.keys {
		group := t.long[key]
		f.Evidence = append(f.Evidence, Evidence{group[len(group)-1].Before, fmt.Sprintf("%s: %d times, at requests %s", term.Line(group[0].Label, 70), len(group), madeAt(group))})
	}
	return found(f)
}

// steady returns a result less the lines that a client makes differ every time.
func steady(result string) string {
	for strings.HasPrefix(result, "Chunk ID:") || strings.HasPrefix(result, "Wall time") || strings.HasPrefix(result, "Script completed") {
		_, result, _ = strings.Cut(result, "\n")
	}
	result, _, _ = strings.Cut(result, "Process Group PGID:")
	return result
}

// falsePremises finds a name that calls keep using after a result said that there is no such thing.
func falsePremises(results []*Item) []Finding {
	t, denials := newTally(), map[string]string{}
	for _, it := range results {
		if !it.Failed && len(t.open) == 0 {
			continue
		}
		input := view.InputText(it.Call.Text)
		if !it.Failed {
			for name := range view.NamesIn(input) {
				delete(t.open, name) // it exists after all
			}
			continue
		}
		for line := range strings.Lines(it.Text) {
			if len(line) > 500 || !containsAny(strings.ToLower(line), "no such", "not found", "does not exist", "undefined", "not defined", "no attribute",
				"no module named", "cannot find", "unknown ", "unrecognized", "missing script", "no rule to make") {
				continue
			}
			if name := premise(line, input, it.Act); name != "" {
				t.add(name, it, 30)
				denials[name] = line
			}
		}
	}
	f := Finding{
		Kind: "false_premise", Harm: "poisoning", Title: "The agent kept relying on something that it was told doesn't exist",
		Remedy: "State the right name, or rewind to before the first use: each failed attempt repeats the wrong one.",
	}
	for _, name := range t.keys {
		group := t.long[name]
		f.Evidence = append(f.Evidence, Evidence{group[0].Before, fmt.Sprintf("%s failed at requests %s: %q", name, madeAt(group), term.Line(denials[name], 90))})
	}
	return found(f)
}

// premise returns the longest name that a call used and an error line denies.
func premise(line, input string, act view.Act) (name string) {
	if len(act.Reads) == 1 && act.Command == "" {
		return act.Reads[0] // a read's error needn't repeat the path
	}
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`‘’:,()", r) }) {
		word = strings.TrimRight(word, ".")
		marked := strings.Contains(line, word+": command not found") || strings.ContainsAny(word, "/._-") || containsAny(line, "'"+word+"'", `"`+word+`"`, "undefined: "+word)
		_, after, _ := strings.Cut(line, word)
		isPlace := len(after) > 1 && (after[0] == ':' || after[0] == '(') && '0' <= after[1] && after[1] <= '9' // where the error is, not what it denies
		if marked && !isPlace && len(word) > max(len(name), 2) && strings.Contains(input, word) {
			name = word
		}
	}
	return name
}
