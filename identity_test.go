package weir_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

func TestCutAmongParallelCalls(t *testing.T) {
	inEachDialect(t, func(t *testing.T, d *wire.Dialect) {
		r := newRig(t)
		a := r.agent(d, "Check everything at once.")
		for n := 0; r.cuts() < 4; n += 4 {
			a.step("", bash("a", filler(n+1, 500)), bash("b", filler(n+2, 500)), bash("c", ""), bash("d", filler(n+3, 500)))
			if n > 0 && len(a.got.Results()) != 4 {
				t.Fatalf("the model got %d of 4 results", len(a.got.Results()))
			}
		}
	})
}

func TestADozenSubagentsInterleave(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var wg sync.WaitGroup
	var rewrites atomic.Int64
	for i := range 12 {
		wg.Go(func() {
			a := r.agent(wire.Anthropic, "Review the change.")
			a.Header.Set("X-Claude-Code-Session-Id", "one")
			for n := range 20 {
				if err := a.try("", bash("look", fmt.Sprintf("seen_by_agent_%c\n", 'a'+i)+filler(100*i+n+1, 900))); err != nil {
					t.Error(err)
					return
				}
				if n > 0 && !a.continues() {
					rewrites.Add(1)
				}
				if text := a.got.Text(); strings.Count(text, "seen_by_agent_") != strings.Count(text, fmt.Sprintf("seen_by_agent_%c", 'a'+i)) {
					t.Errorf("agent %d sees another's work", i)
				}
			}
		})
	}
	wg.Wait()
	if r.cuts() < 24 || int(rewrites.Load()) != r.cuts() {
		t.Errorf("%d cuts, and %d requests that didn't extend the last", r.cuts(), rewrites.Load())
	}
}

// twins returns two agents whose steps are the same, ids and all, but for the first result.
func twins(r *rig, first, second string, steps int) (a, b *agent) {
	pair := []*agent{r.agent(wire.Anthropic, "Find the key."), r.agent(wire.Anthropic, "Find the key.")}
	for n := range steps {
		for i, a := range pair {
			u := bash("cat key", filler(n+1, 900))
			if u.ID = fmt.Sprint("call_", n); n == 0 {
				u.result = []string{first, second}[i]
			}
			a.step("", u)
		}
	}
	return pair[0], pair[1]
}

func TestConversationsThatDifferOnlyInAResult(t *testing.T) {
	t.Parallel()
	for _, second := range []string{"secret_of_beta", "secret_b2 (truncated)", ""} {
		r := newRig(t)
		a, b := twins(r, "secret_of_alpha is here", second, 24)
		lacks(t, b.got.Text()+pointedTo(t, r, b.got.Text()), "secret_of_alpha")
		inOrder(t, pointedTo(t, r, a.got.Text()), "secret_of_alpha")
	}
}

func TestAWholeHistoryThatDiffersInAnOldResult(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(r *rig) { r.provider.NoBinding = true })
	a := r.agent(wire.Chat, "Find the key.").step("", bash("cat key", "secret_of_alpha is here")).workUntil(2)
	b := a.fork()
	b.History[2] = bytes.Replace(b.History[2], []byte("secret_of_alpha"), []byte("secret_of_b"), 1)
	b.work(1)
	lacks(t, b.got.Text()+pointedTo(t, r, b.got.Text()), "secret_of_alpha")
}

// shorten rewrites all but the last results, as Gemini CLI and Claude Code do.
func (a *agent) shorten(to func(string) string) {
	for i, raw := range a.History[:len(a.History)-4] {
		if m := a.Dialect.Decode(raw); len(m.Blocks) == 1 && m.Blocks[0].Kind == wire.Result && len(m.Blocks[0].Text) > 200 {
			a.History[i] = a.Dialect.Encode(m.With([]wire.Block{m.Blocks[0].WithText(to(m.Blocks[0].Text))}))[0]
		}
	}
}

func TestClientThatShortensItsResultsKeepsItsCut(t *testing.T) {
	inEachDialect(t, func(t *testing.T, d *wire.Dialect) {
		r := newRig(t)
		a := r.agent(d, "Work.").workUntil(1)
		cuts := r.cuts()
		for i := range 16 {
			a.shorten(func(text string) string {
				if len(text) > 1000 {
					return text[:300] + "\n... [output truncated] ...\n" + text[len(text)-300:]
				}
				return "[Old tool result content cleared]"
			})
			if i == 9 {
				r.restart()
			}
			if a.work(1); !a.continues() && r.cuts() == cuts {
				t.Fatalf("step %d extends no earlier request", i)
			}
			cuts = r.cuts()
		}
		if cuts > 5 {
			t.Errorf("%d cuts in 16 steps", cuts)
		}
		lacks(t, pointedTo(t, r, a.got.Text()), "content cleared", "output truncated")
	})
}

// Claude Code marks its newest block, and sends a marked text as an array and later as a string.
func TestMovingMarksAndChangingPreamble(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	a := r.agent(wire.Anthropic, "Work.").say("Be brief.").workUntil(1).step("Done.").say("Go on.")
	const array, mark = `[{"type":"text","text":"Go on."}]`, `[{"type":"text","text":"Go on.","cache_control":{"type":"ephemeral"}}]`
	last := len(a.History) - 1
	a.History[last] = bytes.Replace(a.History[last], []byte(array), []byte(mark), 1)
	a.work(1)
	a.History[last] = bytes.Replace(a.History[last], []byte(mark), []byte(`"Go on."`), 1)
	if a.work(1); !a.continues() || r.cuts() != 1 {
		t.Errorf("extends: %t, after %d cuts", a.continues(), r.cuts())
	}
}

func TestTheDigestTakesOnlyAFreeMark(t *testing.T) {
	t.Parallel()
	const auto, hour = `"cache_control":{"type":"ephemeral"}`, `"cache_control":{"type":"ephemeral","ttl":"1h"}`
	for name, c := range map[string]struct {
		change *strings.Replacer
		want   int
	}{
		"two in use":  {strings.NewReplacer(), 3},
		"four in use": {strings.NewReplacer(`"input_schema"`, auto+`,"input_schema"`), 4},
		"none":        {strings.NewReplacer(","+auto, ""), 0},
		"an hour":     {strings.NewReplacer(auto, hour), 3},
	} {
		r := newRig(t)
		a := r.agent(wire.Anthropic, "Work.").workUntil(1)
		a.expect(weirtest.Reply{})
		response, text := a.post([]byte(c.change.Replace(string(a.body()))))
		if got := strings.Count(string(a.got.Body), `"cache_control"`); response.StatusCode != http.StatusOK || got != c.want {
			t.Errorf("%s: %d marks, want %d: %s", name, got, c.want, text)
		}
	}
}

func TestTheNextCutReadsTheUsersWordsFromTheCache(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(r *rig) { r.options.Ceiling = 12_000 })
	a := r.agent(wire.Anthropic, "Work.").work(1).say("Mind this. " + filler(1, 700)).workUntil(1)
	first := a.got.Usage.CacheRead
	if a.workUntil(1); a.got.Usage.CacheRead < first+700 {
		t.Errorf("the second cut read %d tokens from the cache, and the first %d", a.got.Usage.CacheRead, first)
	}
}

func TestWordsCarryOverTheClientsOwnCompaction(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	session := func(opening, id string) *agent {
		a := r.agent(wire.Anthropic, opening)
		a.Header.Set("X-Claude-Code-Session-Id", id)
		return a
	}
	const summary = "This session is being continued from a previous conversation that ran out of context. Summary: some work."
	a := session("Port the parser.", "one").work(2).say("Never touch the migrations.").workUntil(1)
	for cuts := r.cuts(); r.cuts() == cuts; a.work(1) {
		// Each of these is bigger than the next step, so one of them would be due for a cut.
		a.fork().say("Your task is to create a detailed summary of the conversation so far. " + filler(1, 1500)).step("A summary.")
		if r.cuts() != cuts {
			t.Fatal("the client's compaction request started a cut")
		}
	}
	session("Write a title.", "one").step("A title")

	b := session(summary, "one").work(1).say("Now the lexer.").workUntil(1)
	inOrder(t, b.spoken(), "Port the parser.", "Never touch the migrations.", "Now the lexer.")
	lacks(t, b.spoken(), "detailed summary", "Write a title")
	r.restart()
	inOrder(t, session(summary+" More.", "one").workUntil(1).spoken(), "Port the parser.", "Never touch the migrations.", "Now the lexer.")
	lacks(t, session(summary, "two").workUntil(1).got.Text(), "migrations")
	lacks(t, session("Another task.", "one").workUntil(1).got.Text(), "migrations")
}

func TestProjectsAreApart(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	a := r.agent(wire.Chat, "Work.").workUntil(1)
	first := r.account().Conversation
	r.options.Project = "another"
	r.restart()
	if a.work(1); r.account().Conversation == first {
		t.Error("another project continued the conversation")
	}
	lacks(t, a.got.Text(), first)
}

// Some clients add a note to the newest turn only, and leave it out afterwards.
func TestAPassingNoteUndoesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, defaults)
	a := r.agent(wire.Chat, "Work.").step("", bash("make", filler(1, 40_000)))
	saved := 0.0
	for range 60 {
		n := len(a.History)
		a.say("<system-reminder>It is noon.</system-reminder>").work(1)
		a.History = append(a.History[:n], a.History[n+1:]...)
		saved += r.account().Saved
	}
	if peak := r.provider.Totals().Peak; peak > 40_000 || r.cuts() > 3 || saved <= 0 {
		t.Errorf("a peak of %d after %d cuts, saving %v", peak, r.cuts(), saved)
	}
}

func TestParallelResultsStayUnderTheCeiling(t *testing.T) {
	t.Parallel()
	r := newRig(t, defaults)
	var uses []use
	for n := range 20 {
		uses = append(uses, bash("make", filler(n, 9000)))
	}
	if a := r.agent(wire.Anthropic, "Work.").step("", uses...).work(1); a.got.Usage.Prompt() > 128_000 {
		t.Errorf("%d tokens went out", a.got.Usage.Prompt())
	}
}
