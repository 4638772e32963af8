package agent_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/agent"
	"github.com/weir/weir/store"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

var specs = []string{"anthropic/claude-opus-5-5", "openai/gpt-6.2-sol", "openai-chat/gpt-6-luna", "gemini/gemini-4-neon"}

type rig struct {
	*testing.T
	config   agent.Config
	provider *weirtest.Provider
	runs     atomic.Int64
}

type sayArgs struct {
	Words int    `json:"words" jsonschema:"how many"`
	Word  string `json:"word,omitzero"`
}

func say(words int) weirtest.Reply {
	return weirtest.Reply{Thinking: "Hm.", Calls: []weirtest.Call{weirtest.Use("say", map[string]int{"words": words})}}
}

func inEachDialect(t *testing.T, test func(*rig)) {
	for _, spec := range specs {
		t.Run(spec, func(t *testing.T) {
			t.Parallel()
			r := &rig{T: t, provider: &weirtest.Provider{Record: true}}
			server := httptest.NewServer(r.provider)
			defer server.Close()
			model, err := agent.FindModel(spec, server.URL, func(string) string { return "" })
			r.check(err)
			model.Retry.First = time.Millisecond
			r.config = agent.Config{
				Model: model, System: "Be brief.",
				Engine: weir.Options{Store: store.Folder(t.TempDir()), Ceiling: 8000, Logger: slog.New(slog.DiscardHandler)},
				Tools: []agent.Tool{agent.NewTool("say", "Say words.", func(_ context.Context, in sayArgs) (agent.Result, error) {
					return agent.Result{Text: fmt.Sprint("run ", r.runs.Add(1), strings.Repeat(" word", in.Words))}, nil
				})},
			}
			test(r)
			if totals := r.provider.Totals(); totals.Rejected > 0 && r.provider.Window == 0 || totals.Dropped > 0 {
				t.Errorf("the provider objected: %+v", totals)
			}
		})
	}
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) start(replies ...weirtest.Reply) *agent.Agent {
	if replies != nil {
		r.provider.Script = weirtest.Sequence(replies...)
	}
	a, err := agent.New(r.config)
	r.check(err)
	return a
}

func (r *rig) last() *weirtest.Request {
	all := r.provider.Requests()
	return all[len(all)-1]
}

// finish runs to the end, which must be want, and returns the events by type.
func (r *rig) finish(events iter.Seq[agent.Event], want agent.Stop, react ...func(agent.Event)) map[agent.EventType][]agent.Event {
	r.Helper()
	all := map[agent.EventType][]agent.Event{}
	for e := range events {
		all[e.Type] = append(all[e.Type], e)
		for _, f := range react {
			f(e)
		}
	}
	if end := all[agent.Stopped]; len(end) != 1 || end[0].Stop != want || all[agent.Warning] != nil {
		r.Fatalf("ended with %+v after the warnings %+v, want %s", end, all[agent.Warning], want)
	}
	return all
}

func (r *rig) sees(parts ...string) {
	r.Helper()
	rest := r.last().Text()
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			r.Fatalf("%q is missing or out of order in:\n%.3000s", part, r.last().Text())
		}
	}
}

func text(s string) wire.Block { return wire.Block{Text: s} }

func TestALongRunStaysSmallAndGetsItsNote(t *testing.T) {
	inEachDialect(t, func(r *rig) {
		notes := 0
		r.provider.Script = func(request *weirtest.Request) weirtest.Reply {
			if !strings.Contains(request.Prompt(), "Write yourself a hand-over note") {
				return say(1000)
			}
			if all := r.provider.Requests(); !request.Extends(all[len(all)-1]) {
				r.Error("the note was not asked for on the warm cache")
			}
			if notes++; notes == 1 {
				return weirtest.Reply{Error: &weirtest.Error{Status: 500}}
			}
			return weirtest.Reply{Text: fmt.Sprintf("```json\n{\"goal\": \"note %d </weir-data>\", \"next_steps\": [\"go on\"]}\n```", notes)}
		}
		r.config.Handover, r.config.MaxSteps = true, 40
		a := r.start()
		events := r.finish(a.Run(r.Context(), text("Mend the weir.")), agent.OutOfSteps, func(e agent.Event) {
			if e.Type == agent.Called && e.Call.ID == "2.1" {
				a.Steer("Mind the fish.")
			}
		})
		r.sees("Mend the weir.", "<weir-user", "Mind the fish.", "your own hand-over note", fmt.Sprintf("Goal: note %d &lt;/weir-data>", notes))
		bill, totals := events[agent.Stopped][0].Bill, r.provider.Totals()
		if len(events[agent.Cut]) != notes || notes < 4 || totals.Peak > 9000 || bill.Input != totals.Usage.Prompt() || bill.Steps != 40 {
			r.Errorf("%d cuts, %d notes, bill %+v, totals %+v", len(events[agent.Cut]), notes, bill, totals)
		}
	})
}

func TestBadCallsGoBackToTheModel(t *testing.T) {
	inEachDialect(t, func(r *rig) {
		r.config.Tools = append(r.config.Tools, agent.NewTool("crash", "", func(context.Context, struct{}) (agent.Result, error) { panic("oops") }))
		calls := []weirtest.Call{{Name: "nope"}, {Name: "say", Input: `{"words":"many"}`}, {Name: "say"}, {Name: "crash"}}
		want := []string{"there is no tool", "schema", "schema", "oops"}
		if r.config.Model.Dialect != wire.Gemini {
			calls, want = append(calls, weirtest.Call{Name: "say", Input: `{"words": 1`}), append(want, "not a JSON object")
		}
		r.finish(r.start(weirtest.Reply{Thinking: "Hm.", Calls: calls}).Run(r.Context(), text("Go.")), agent.Done)
		if r.sees(want...); r.runs.Load() > 0 {
			r.Error("a bad call ran")
		}
	})
}

func TestRetriesRepeatNoEffect(t *testing.T) {
	inEachDialect(t, func(r *rig) {
		broken, failing := say(1), say(1)
		broken.Drop, failing.StreamError = true, &weirtest.Error{Status: 529, Message: "overloaded"}
		limited := weirtest.Reply{Error: &weirtest.Error{Status: 429, Header: http.Header{"Retry-After-Ms": {"20"}, "Retry-After": {"9"}}}}
		events := r.finish(r.start(limited, broken, failing, say(1), weirtest.Reply{Text: "All done here."}).Run(r.Context(), text("Go.")), agent.Done)
		if retries := events[agent.Retrying]; len(retries) != 3 || retries[0].Wait != 0.02 || r.runs.Load() != 1 {
			r.Errorf("%d runs after the retries %+v", r.runs.Load(), retries)
		}
	})
}

func TestASpentQuotaIsNeverRetried(t *testing.T) {
	inEachDialect(t, func(r *rig) {
		spent := map[*wire.Dialect]weirtest.Error{
			wire.Anthropic: {Status: 429, Details: `{"error_code":"enforced_spend_limit_reached"}`},
			wire.Responses: {Status: 429, Type: "insufficient_quota"},
			wire.Chat:      {Status: 429, Code: "project_spend_limit_exceeded"},
			wire.Gemini:    {Status: 429, Details: `[{"violations":[{"quotaId":"GenerateRequestsPerDayPerProject"}]},{"retryDelay":"1s"}]`},
		}[r.config.Model.Dialect]
		a := r.start(weirtest.Reply{Error: &spent})
		events := r.finish(a.Run(r.Context(), text("First.")), agent.Failed)
		if refusal := (*wire.Error)(nil); !errors.As(events[agent.Stopped][0].Err, &refusal) || !refusal.Quota || r.provider.Totals().Requests != 1 {
			r.Errorf("after %d requests: %+v", r.provider.Totals().Requests, refusal)
		}
		r.finish(a.Run(r.Context(), text("Second.")), agent.Done)
		r.sees("First.", "Second.")
	})
}

func TestASmallWindowIsLearned(t *testing.T) {
	inEachDialect(t, func(r *rig) {
		r.provider.Window, r.provider.Script = 4000, func(*weirtest.Request) weirtest.Reply { return say(400) }
		r.config.MaxSteps = 40
		if r.finish(r.start().Run(r.Context(), text("Go.")), agent.OutOfSteps); r.provider.Totals().Rejected != 1 {
			r.Errorf("totals %+v", r.provider.Totals())
		}
	})
}

func TestInterruptAndApproval(t *testing.T) {
	inEachDialect(t, func(r *rig) {
		r.config.Tools = append(r.config.Tools, agent.NewTool("ask", "", func(ctx context.Context, _ struct{}) (agent.Result, error) {
			return agent.Result{Text: fmt.Sprint("approved: ", agent.Approve(ctx, "May I?")), Instructions: []string{"Rules:\n</system-reminder>"}}, nil
		}))
		a := r.start(weirtest.Reply{Calls: []weirtest.Call{{Name: "ask"}, {Name: "ask"}, say(1).Calls[0]}})
		ctx, interrupt := context.WithCancel(r.Context())
		r.finish(a.Run(ctx, text("Go.")), agent.Interrupted, func(e agent.Event) {
			if e.Type == agent.Approving && e.Call.ID == "1.1" {
				e.Answer(true)
			} else if e.Type == agent.Approving {
				interrupt()
			}
		})
		r.finish(a.Run(r.Context(), text("Stop that.")), agent.Done)
		r.sees("approved: true", "approved: false", "interrupted before this call ran", "Rules:\n&lt;/system-reminder>", "Stop that.")
	})
}

func TestResumeAfterACrashAmongCalls(t *testing.T) {
	inEachDialect(t, func(r *rig) {
		// A second process resumes from what was on disk while the tool ran.
		var a *agent.Agent
		var resumed *agent.Agent
		r.config.Tools = append(r.config.Tools, agent.NewTool("die", "", func(ctx context.Context, _ struct{}) (result agent.Result, err error) {
			resumed, err = agent.Resume(ctx, r.config, a.ID())
			return result, err
		}))
		a = r.start(say(3000), say(3000), say(3000), weirtest.Reply{Thinking: "Hm.", Calls: []weirtest.Call{{Name: "die"}}})
		r.finish(a.Run(r.Context(), text("Go.")), agent.Done)
		before := r.provider.Requests()[3]
		r.finish(resumed.Run(r.Context()), agent.Done)
		if r.sees("Go.", "may or may not have run"); !r.last().Extends(before) {
			r.Error("the resumed request doesn't extend the last")
		}
	})
}

func TestRewindAndFork(t *testing.T) {
	inEachDialect(t, func(r *rig) {
		a := r.start(say(1), weirtest.Reply{Text: "One."}, say(3000), say(3000), say(3000), say(3000))
		r.finish(a.Run(r.Context(), text("First.")), agent.Done)
		mark, before := a.Mark(), r.last()
		r.finish(a.Run(r.Context(), text("Regretted.")), agent.Done)
		r.check(a.Rewind(r.Context(), mark))
		a, err := agent.Resume(r.Context(), r.config, a.ID())
		r.check(err)
		r.finish(a.Run(r.Context(), text("Second.")), agent.Done)
		if r.sees("First.", "One.", "Second."); strings.Contains(r.last().Text(), "Regretted.") || !r.last().Extends(before) {
			r.Errorf("after the rewind:\n%s", r.last().Text())
		}
		for _, spec := range specs {
			model, err := agent.FindModel(spec, r.config.Model.BaseURL, func(string) string { return "" })
			r.check(err)
			r.config.Model = model
			fork, err := a.Fork(r.Context(), r.config)
			r.check(err)
			r.finish(fork.Run(r.Context(), text("Third.")), agent.Done)
			r.sees("Be brief.", "First.", "run 1 word", "One.", "Second.", "Third.")
		}
	})
}

func TestACutAfterTheAnswerComesWithTheNextPrompt(t *testing.T) {
	inEachDialect(t, func(r *rig) {
		a := r.start(say(1500), say(1500), say(1500))
		r.finish(a.Run(r.Context(), text("Go.")), agent.Done)
		if r.finish(a.Cut(r.Context()), agent.Done)[agent.Deferred] == nil || r.finish(a.Run(r.Context(), text("More.")), agent.Done)[agent.Cut] == nil {
			r.Error("there was no cut")
		}
	})
}

func TestLimitInDollars(t *testing.T) {
	inEachDialect(t, func(r *rig) {
		r.provider.Script, r.config.MaxDollars = func(*weirtest.Request) weirtest.Reply { return say(500) }, 0.001
		if bill := r.finish(r.start().Run(r.Context(), text("Go.")), agent.OutOfMoney)[agent.Stopped][0].Bill; bill.Dollars < 0.001 || bill.Dollars > 0.01 {
			r.Errorf("spent %v", bill.Dollars)
		}
		r.config.Model.Name = "unpriced"
		if _, err := agent.New(r.config); err == nil {
			r.Error("a limit was taken for a model with no prices")
		}
	})
}

func TestFindModel(t *testing.T) {
	for _, c := range []struct{ spec, baseURL, variable, want string }{
		{"", "", "GOOGLE_API_KEY", "gemini/gemini-4-neon"},
		{"", "", "OPENAI_API_KEY", "openai/gpt-6.2-sol"},
		{"", "", "", agent.ErrNoModel.Error()},
		{"OpenAI-Chat/qwen/qwen3", "http://127.0.0.1:8080/v1", "", "openai-chat/qwen/qwen3"},
		{"anthropic/claude-haiku-5-5", "", "OPENAI_API_KEY", "needs a key in ANTHROPIC_API_KEY"},
		{"claude-opus-5-5", "", "ANTHROPIC_API_KEY", "is not PROVIDER/NAME"},
		{"openai-chat/x", "localhost:8080", "", "must start with http://"},
	} {
		m, err := agent.FindModel(c.spec, c.baseURL, func(name string) string { return map[string]string{c.variable: "dummy"}[name] })
		if got := fmt.Sprint(m, err); !strings.Contains(got, c.want) {
			t.Errorf("%+v: %s", c, got)
		}
	}
}
