package weirtest_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/weirtest"
)

const (
	hi       = `{"role":"user","content":"hi"}`
	reminder = `{"role":"system","content":"note"}`
	sure     = `{"role":"assistant","content":"sure"}`
)

// claude returns a body with extra fields, each followed by a comma.
func claude(extra string, messages ...string) string {
	return `{"model":"claude-opus-5-5","max_tokens":9,` + extra + `"messages":[` + join(messages...) + `]}`
}

func user(blocks ...string) string { return `{"role":"user","content":[` + join(blocks...) + `]}` }
func assistant(blocks ...string) string {
	return `{"role":"assistant","content":[` + join(blocks...) + `]}`
}
func text(s string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, s) }
func use(id string) string { return `{"type":"tool_use","id":"` + id + `","name":"ls","input":{}}` }
func result(id string, blocks ...string) string {
	return `{"type":"tool_result","tool_use_id":"` + id + `","content":[` + join(blocks...) + `]}`
}
func mark(ttl, block string) string {
	return `{"cache_control":{"type":"ephemeral","ttl":"` + ttl + `"},` + block[1:]
}

func TestAnthropicChecks(t *testing.T) {
	short, long := mark("5m", text("x")), mark("1h", text("x"))
	reference := user(result("a", `{"type":"tool_reference","tool_name":"web"}`))
	judge(t, &weirtest.Provider{}, messagesPath, []verdict{
		{"parallel calls", claude("", hi, assistant(use("a"), use("b"), text("x")), user(result("b")), user(result("a"), text("x"))), ""},
		{"missing result", claude("", hi, assistant(use("a"), use("b")), user(result("a"))), "messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: b."},
		{"text before result", claude("", hi, assistant(use("a")), user(text("x"), result("a"))), "immediately after: a."},
		{"missing call", claude("", hi, sure, user(result("a"))), "messages.2.content.0: unexpected `tool_use_id`"},
		{"two results", claude("", hi, assistant(use("a")), user(result("a"), result("a"))), "a single result"},
		{"repeated id", claude("", hi, assistant(use("a")), user(result("a")), assistant(use("a")), user(result("a"))), "must be unique"},
		{"malformed id", claude("", hi, assistant(use("a.b")), user(result("a.b"))), "should match pattern"},
		{"call from user", claude("", user(use("a"), result("a"))), "only be in `assistant`"},
		{"empty text", claude("", user(text(""))), "must be non-empty"},
		{"empty text in result", claude("", hi, assistant(use("a")), user(result("a", text("")))), "must be non-empty"},
		{"blank text", claude("", user(text(" \n"))), "non-whitespace"},
		{"empty message", claude("", hi, assistant(), hi), "messages.1: all messages must have non-empty content"},
		{"no messages", claude(""), "at least one message"},
		{"assistant first", claude("", sure, hi), "first message"},
		{"prefill", claude("", hi, sure), "prefill"},
		{"system runs", claude("", hi, reminder, reminder, sure, hi, `{"role":"system","content":[],"output_config":{}}`), ""},
		{"system first", claude("", reminder, hi), "must follow"},
		{"system after assistant", claude("", hi, sure, reminder), "must follow"},
		{"system before user", claude("", hi, reminder, hi), "must precede"},
		{"four marks", claude(`"cache_control":{},`, user(long, short, short, short)), ""},
		{"fifth mark at the top", claude(`"cache_control":{},`, user(short, short, short, short, text("x"))), "Found 5."},
		{"fifth mark in a result", claude("", user(short, short, short, short), assistant(use("a")), user(result("a", short))), "Found 5."},
		{"1h after 5m", claude("", user(short, long)), "must not come after"},
		{"mark on thinking", claude("", hi, assistant(mark("5m", `{"type":"redacted_thinking","data":"x"}`)), hi), "cache_control: Extra inputs"},
		{"reference", claude(`"tools":[{"name":"web","defer_loading":true}],`, hi, assistant(use("a")), reference), ""},
		{"undefined reference", claude("", hi, assistant(use("a")), reference), "Tool reference 'web' not found"},
		{"repeated tool", claude(`"tools":[{"name":"a"},{"name":"a"}],`, hi), "must be unique"},
		{"forced tool", claude(`"tool_choice":{"type":"any"},`, hi), "not supported for this model"},
		{"binding without thinking", claude(`"thinking":{"type":"disabled","block_binding":{}},`, hi), "block_binding: Extra inputs"},
		{"wrong type", claude("", user(`{"type":"text","text":1}`)), "messages.0.content.0.text.text"},
		{"half a surrogate pair", claude("", `{"role":"user","content":"\ud83d"}`), "not valid JSON"},
		{"opaque blocks", claude(`"novel":1,`,
			user(`{"type":"image","source":{}}`, `{"type":"document","source":{}}`, `{"type":"novel","text":{},"id":1}`),
			assistant(`{"type":"redacted_thinking","data":"x"}`, `{"type":"server_tool_use","id":"s"}`, `{"type":"web_search_tool_result","content":{}}`),
			hi), ""},
	})
}

func TestAnthropicBinding(t *testing.T) {
	const (
		setup = `"system":[{"type":"text","text":"x-anthropic-billing-header: 1"},{"type":"text","text":"rules"}],"tools":[{"name":"ls","description":"lists"}],`
		drop  = `"thinking":{"type":"adaptive","block_binding":{"prefix_mismatch_behavior":"drop_block"}},`
		stale = "bound to a different conversation"
	)
	// Each step comes from a new provider: the signature holds all the state.
	step := func(reply weirtest.Reply, messages ...string) string {
		return items(t, post(always(reply), messagesPath, claude(setup, messages...)), "content")[0]
	}
	first := step(thinksAndCalls, hi)
	called, answered := assistant(first, use("a")), user(result("a", text("out")))
	second := assistant(step(weirtest.Reply{Redacted: true}, hi, called, answered), text("done"))
	third := assistant(step(thinksAndCalls, hi, called, answered, second, hi), text("again"))
	edited := user(result("a", text("stub")))
	replace := func(old, with string) string {
		return strings.Replace(claude(setup, hi, called, answered, second, hi, third, hi), old, with, 1)
	}
	judge(t, &weirtest.Provider{}, messagesPath, []verdict{
		{"unchanged", replace("", ""), ""},
		{"array form and a mark", replace(hi, user(mark("1h", text("hi")))), ""},
		{"key order", replace(`"name":"ls","description":"lists"`, `"description":"\u006cists", "name":"ls"`), ""},
		{"billing line", replace("header: 1", "header: 2"), ""},
		{"deferred tool", replace(`"tools":[`, `"tools":[{"name":"web","defer_loading":true},`), ""},
		{"oldest thinking removed", replace(first+",", ""), ""},
		{"gap in thinking", replace(second, assistant(text("done"))), stale},
		{"system", replace("rules", "laws"), "messages.1.content.0: Invalid `signature` in `thinking` block. The block is " + stale},
		{"tool", replace("lists", "shows"), stale},
		{"result", replace(answered, edited), "messages.3.content.0"},
		{"thinking", replace("hmm", "aha"), "cannot be modified"},
		{"signature", replace(`"signature":"`, `"signature":"0`), "Invalid `signature`"},
	})

	p := always(weirtest.Reply{})
	expect(t, post(p, messagesPath, claude(setup+drop, hi, called, edited, second, hi)), http.StatusOK,
		`"input_transformations":[{"type":"thinking_dropped","path":"messages.3.content.0","reason":"prefix_binding_mismatch"}]`)
	if r := last(p); r.Dropped != 1 || len(r.All(weirtest.Thinking)) != 1 || p.Totals().Dropped != 1 {
		t.Errorf("dropped %d, kept %v", r.Dropped, r.All(weirtest.Thinking))
	}

	const thinking = `"thinking":{"type":"enabled"},`
	judge(t, &weirtest.Provider{NoBinding: true}, messagesPath, []verdict{
		{"older: new prefix", claude(thinking, hi, called, edited, second, hi), ""},
		{"older: later step bare", claude(thinking, hi, called, answered, assistant(use("b")), user(result("b"))), ""},
		{"older: closed turn bare", claude(thinking, hi, assistant(use("a")), answered, sure, hi), ""},
		{"older: open turn bare", claude(thinking, hi, assistant(use("a")), answered), "must start with a thinking block"},
	})
}

func TestOmittedThinkingIsEmptyAndValid(t *testing.T) {
	const omitted = `"thinking":{"type":"adaptive","display":"omitted"},`
	p := always(thinksAndCalls)
	w := post(p, messagesPath, claude(omitted, hi))
	expect(t, w, http.StatusOK, `"thinking":""`)
	expect(t, post(p, messagesPath, claude(omitted, hi, assistant(items(t, w, "content")...), user(result("a")))), http.StatusOK)
}

func TestAnthropicCache(t *testing.T) {
	big, small := text(words(996)), text("x") // 1,000 and 5 tokens
	first := func(ttl string) string { return claude("", user(mark(ttl, big))) }
	grown := func(blocks int) string {
		return claude("", user(big, strings.Repeat(small+",", blocks-1)+mark("5m", small)))
	}
	var uses, results []string
	for i := range 30 {
		uses, results = append(uses, use(fmt.Sprint(i))), append(results, result(fmt.Sprint(i)))
	}
	parallel := claude(`"cache_control":{},`, user(big), assistant(uses...), user(results...))
	tiny := claude("", user(mark("5m", small)))

	for _, c := range []struct {
		name                string
		bodies              []string
		gap                 time.Duration
		read, write, hourly int
	}{
		{"write", []string{first("1h")}, 0, 0, 1000, 1000},
		{"unmarked", []string{first("5m"), claude("", user(big))}, 0, 0, 0, 0},
		{"below the minimum", []string{tiny, tiny}, 0, 0, 0, 0},
		{"within the look-back", []string{first("5m"), grown(19)}, 0, 1000, 95, 0},
		{"beyond the look-back", []string{first("5m"), grown(20)}, 0, 0, 1100, 0},
		{"a run is one position", []string{first("5m"), parallel}, 0, 1000, 270, 0},
		{"never written there", []string{grown(1), first("5m")}, 0, 0, 1000, 0},
		{"expired", []string{first("5m"), first("5m")}, 5 * time.Minute, 0, 1000, 0},
		{"refreshed by a read", []string{first("5m"), grown(1), first("5m")}, 4 * time.Minute, 1000, 0, 0},
		{"an hour", []string{first("1h"), first("1h")}, 59 * time.Minute, 1000, 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			var now time.Time
			p := &weirtest.Provider{Record: true, Now: func() time.Time { return now }}
			for _, body := range c.bodies {
				expect(t, post(p, messagesPath, body), http.StatusOK)
				now = now.Add(c.gap)
			}
			if u := last(p).Usage; u.CacheRead != c.read || u.CacheWrite != c.write || u.CacheWrite1h != c.hourly {
				t.Errorf("usage %+v, want read %d, write %d, of it 1h %d", u, c.read, c.write, c.hourly)
			}
		})
	}
}
