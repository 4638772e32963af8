package weirtest_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/weirtest"
)

func TestChatChecks(t *testing.T) {
	chat := func(messages ...string) string { return `{"model":"m","messages":[` + join(messages...) + `]}` }
	call := func(id string) string {
		return `{"role":"assistant","content":null,"tool_calls":[{"id":"` + id + `","type":"function","function":{"name":"ls","arguments":"{}"}}]}`
	}
	tool := func(id string) string { return `{"role":"tool","tool_call_id":"` + id + `","content":""}` }
	long := strings.Repeat("a", 41)
	judge(t, &weirtest.Provider{}, chatPath, []verdict{
		{"a step", chat(reminder, user(`{"type":"image_url","image_url":{}}`), call("a"), tool("a"), reminder), ""},
		{"missing result", chat(hi, call("a")), "did not have response messages: a"},
		{"message before result", chat(hi, call("a"), `{"role":"assistant","content":""}`, tool("a")), "must be followed by tool messages"},
		{"missing call", chat(hi, tool("a")), "must be a response to a preceding message"},
		{"two results", chat(hi, call("a"), tool("a"), tool("a")), "Duplicate value"},
		{"long id", chat(hi, call(long), tool(long)), "string_above_max_length"},
		{"null content", chat(hi, `{"role":"assistant"}`, hi), "got null"},
		{"no calls", chat(hi, `{"role":"assistant","content":"x","tool_calls":[]}`), "empty_array"},
		{"role", chat(`{"role":"model","content":"x"}`), "Invalid value: 'model'"},
		{"no messages", chat(), "empty_array"},
	})
}

func TestChatStreamsUsageOnlyOnRequest(t *testing.T) {
	for options, want := range map[string]bool{`{}`: false, `{"include_usage":true}`: true} {
		w := post(&weirtest.Provider{}, chatPath, `{"model":"m","stream":true,"stream_options":`+options+`,"messages":[`+hi+`]}`)
		if got := strings.Contains(w.Body.String(), `"prompt_tokens":5`); got != want {
			t.Errorf("with %s: %s", options, w.Body)
		}
	}
}

func gpt(items ...string) string {
	return `{"model":"m","store":false,"input":[` + join(items...) + `]}`
}

const (
	functionCall   = `{"type":"function_call","call_id":"a","name":"ls","arguments":"{}"}`
	functionOutput = `{"type":"function_call_output","call_id":"a","output":"out"}`
)

func TestResponsesChecks(t *testing.T) {
	output := items(t, post(always(thinksAndCalls), responsesPath, gpt(hi)), "output")
	reasoning, call := output[0], output[1]
	judge(t, &weirtest.Provider{}, responsesPath, []verdict{
		{"a step", gpt(hi, reasoning, call, reminder, functionOutput), ""},
		{"string input", `{"model":"m","input":"hi"}`, ""},
		{"unknown item", gpt(hi, `{"type":"novel","input":{}}`), ""},
		{"missing output", gpt(hi, functionCall), "No tool output found for function call a."},
		{"output first", gpt(hi, functionOutput, functionCall), "No tool call found for function call output with call_id a."},
		{"orphan reasoning", gpt(hi, reasoning, hi), "without its required following item"},
		{"reasoning removed", gpt(hi, call, functionOutput), "without its required 'reasoning' item"},
		{"reasoning and id removed", gpt(hi, functionCall, functionOutput), ""},
		{"repeated item", gpt(hi, reasoning, reasoning, call, functionOutput), "Duplicate item"},
		{"damaged reasoning", gpt(hi, strings.Replace(reasoning, `content":"`, `content":"0`, 1), call, functionOutput), "invalid_encrypted_content"},
		{"input text from assistant", gpt(hi, assistant(`{"type":"input_text","text":"x"}`)), "Invalid value: 'input_text'"},
		{"unknown previous", `{"model":"m","previous_response_id":"resp_1","input":"hi"}`, "previous_response_not_found"},
	})

	p := always(weirtest.Reply{})
	expect(t, post(p, responsesPath, gpt(reminder, hi, reasoning, call, functionOutput)), http.StatusOK, `"action":"removed","reason":"prefix_mismatch"`)
	if r := last(p); r.Dropped != 1 || r.All(weirtest.Thinking) != nil {
		t.Errorf("dropped %d, kept %v", r.Dropped, r.All(weirtest.Thinking))
	}
}

func TestCodexItems(t *testing.T) {
	const (
		tools  = `{"type":"additional_tools","role":"developer","tools":[{"type":"namespace","name":"functions","tools":[{"type":"custom","name":"exec"}]}]}`
		output = `{"type":"custom_tool_call_output","call_id":"a","output":[{"type":"input_text","text":"one"},{"type":"input_text","text":"two"}]}`
	)
	p := always(weirtest.Reply{Calls: []weirtest.Call{{Name: "exec", Input: "text(1)", Custom: true, ID: "a"}}})
	call := items(t, post(p, responsesPath, gpt(tools, hi)), "output")[0]
	w := post(p, responsesPath, gpt(tools, hi, call, output, `{"type":"compaction_trigger"}`))
	expect(t, w, http.StatusOK, `"type":"compaction"`)
	if r := last(p); !slices.Equal(r.Tools, []string{"exec"}) || r.Results()[0].Text != "one\ntwo" || r.All(weirtest.ToolCall)[0].Text != "text(1)" {
		t.Errorf("tools %v, blocks %v", r.Tools, r.Blocks)
	}
	expect(t, post(p, responsesPath, gpt(tools, hi, items(t, w, "output")[0])), http.StatusOK, "custom_tool_call")
}

func TestPreviousResponse(t *testing.T) {
	p := always(thinksAndCalls)
	id := field[string](t, post(p, responsesPath, `{"model":"m","input":"hi"}`).Body.String(), "id")
	next := func(item string) string {
		return `{"model":"m","previous_response_id":"` + id + `","input":[` + item + `]}`
	}
	expect(t, post(p, responsesPath, next(hi)), http.StatusBadRequest, "No tool output found")
	expect(t, post(p, responsesPath, next(functionOutput)), http.StatusOK)
	if r := last(p); r.Text() != "hi\nhmm\n{}\nout\n" || !r.Extends(p.Requests()[0]) {
		t.Errorf("prompt %q", r.Text())
	}
}
