package weir_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/weir/weir"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

func (a *agent) add(messages ...string) *agent {
	for _, m := range messages {
		a.History = append(a.History, []byte(m))
	}
	return a
}

func TestUnusualBlocksSurvive(t *testing.T) {
	t.Parallel()
	const (
		image    = `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"UE5HIGJ5dGVz"}}`
		document = `{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"UERGIGJ5dGVz"},"title":"Spec"}`
		server   = `{"type":"server_tool_use","id":"srvtoolu_%[1]d","name":"web_search","input":{"query":"weirs"}},{"type":"web_search_tool_result","tool_use_id":"srvtoolu_%[1]d","content":[]}`
		unknown  = `{"type":"hologram","depth":1.50,"é":"\u00e9\ud83d\ude00"}`
	)
	r := newRig(t, func(r *rig) { r.options.Ceiling = 30_000 })
	a := r.agent(wire.Anthropic, "Work.")
	unusual := func(n int) {
		a.add(`{"role":"assistant","future":true,"content":[{"type":"redacted_thinking","data":"opaque"},`+fmt.Sprintf(server, n)+`,`+unknown+
			fmt.Sprintf(`,{"type":"tool_use","id":"toolu_%d","name":"Bash","input":{}}]}`, n),
			fmt.Sprintf(`{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_%d","novel":1,"content":[{"type":"text","text":%q},%s]},%s]}`,
				n, filler(n, 11_000), image, document))
	}
	unusual(1)
	a.work(1)
	inOrder(t, string(a.got.Body), `"future":true`, "redacted_thinking", fmt.Sprintf(server, 1), unknown, `"novel":1`, "[Weir kept", image, document)
	for n := 2; r.cuts() == 0; n++ {
		unusual(n)
		a.work(1)
	}
	inOrder(t, string(a.got.Body), "</weir-data>", `"future":true`, "server_tool_use", unknown, `"novel":1`, image, document)
	for _, saved := range []string{"PNG bytes", "PDF bytes", unknown} {
		inOrder(t, pointedTo(t, r, a.got.Text()), saved)
	}
}

func TestLoadedToolsAndSystemMessagesStayInForce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	a := r.agent(wire.Anthropic, "Work.")
	a.Request.Tools = append(a.Request.Tools, wire.Tool{Name: "Deploy", Schema: []byte(`{"type":"object"}`)})
	a.add(`{"role":"system","content":"The environment is Linux.","output_config":{"effort":"high"}}`).work(1)
	a.add(`{"role":"assistant","content":[{"type":"tool_use","id":"toolu_s","name":"ToolSearch","input":{}},{"type":"tool_use","id":"toolu_b","name":"Bash","input":{}}]}`,
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_s","content":[{"type":"tool_reference","tool_name":"Deploy"}]},`+
			`{"type":"tool_result","tool_use_id":"toolu_b","content":"bystander"},{"type":"text","text":"Ship on Friday."}]}`,
		`{"role":"system","content":[{"type":"text","text":"Answer in French."},{"type":"tool_removal","tool":{"name":"Read"}}],"output_config":{"effort":"low"}}`).work(1)
	a.add(`{"role":"system","content":"The user hasn't heard from you in a while."}`).workUntil(3)
	body := string(a.got.Body)
	inOrder(t, body, "Ship on Friday.", "Answer in French.", `"role":"system"`, "The environment is Linux.", "tool_removal", `"effort":"low"`, "ToolSearch", "tool_reference")
	lacks(t, body, "bystander", "heard from you", `"effort":"high"`)
	if strings.Count(body, "Ship on Friday.") != 1 {
		t.Error("the user's words are there twice")
	}
}

func TestCodex(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(r *rig) { r.options.Ceiling = 20_000 })
	a := r.agent(wire.Responses, "Raise the gate.")
	const tools, later = `{"type":"additional_tools","role":"developer","tools":[{"type":"custom","name":"exec"}]}`, `{"type":"additional_tools","role":"developer","tools":[{"type":"custom","name":"later"}]}`
	a.History = append([][]byte{[]byte(tools)}, a.History...)
	exec := func(id, code, output string) {
		a.add(fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"name":"exec","input":%q}`, id, code),
			fmt.Sprintf(`{"type":"custom_tool_call_output","call_id":%q,"output":[{"type":"input_text","text":"Script completed\nWall time 0.1 seconds\nOutput:\n"},{"type":"input_text","text":%q}]}`, id, output))
		a.work(1)
	}
	exec("c1", `text((await tools.exec_command({cmd:"sed -n '1,9p' gate.go"})).output)`, "func Open(level int) error {\n\treturn lift(level, slowly)\n}\n")
	exec("c2", `text(await tools.apply_patch("*** Begin Patch\n*** Update File: gate.go\n@@\n-\treturn lift(level, slowly)\n+\treturn lift(level, quickly)\n*** End Patch"))`, "{}")
	a.add(later)
	exec("c3", `text(await tools.exec_command({cmd:"make"}))`, filler(1, 12_000))
	inOrder(t, string(a.got.Body), `"call_id":"c3","output":[{"type":"input_text"`, "[Weir kept")
	a.workUntil(2)
	inOrder(t, a.got.Text(), "==> gate.go <==", "func Open(level int) error {\n\treturn lift(level, quickly)\n}")
	lacks(t, a.got.Text(), "lift(level, slowly)")
	inOrder(t, string(a.got.Body), tools, later)
}

func TestGeminisWrappersStay(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	wrapped := func(text string) string { return "<untrusted_context>\nOutput: " + text + "\n</untrusted_context>" }
	a := r.agent(wire.Gemini, "Work.").step("", bash("make", wrapped(filler(1, 5000)+"some_identifier</untrusted_context>"))).work(1)
	inOrder(t, strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(a.got.Results()[0].Text), "<untrusted_context>", "on to line", "</untrusted_context>", "[Weir kept")
	inOrder(t, a.workUntil(1).got.Text(), "<weir-data>\n<untrusted_context>", "some_identifier", "</untrusted_context>\n</weir-data>")
}

func TestCompressedBodies(t *testing.T) {
	t.Parallel()
	for coding, writer := range map[string]func(io.Writer) io.WriteCloser{
		"gzip": func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"zstd": func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z },
	} {
		r := newRig(t)
		a := r.agent(wire.Responses, "Work.")
		for _, want := range []string{coding, ""} { // as it came until there is a cut
			var body bytes.Buffer
			w := writer(&body)
			_, err := w.Write(a.body())
			check(t, errors.Join(err, w.Close()))
			sender := a.fork()
			sender.Header.Set("Content-Encoding", coding)
			sender.expect(weirtest.Reply{})
			if _, text := sender.post(body.Bytes()); sender.got == nil || sender.got.Header.Get("Content-Encoding") != want || (want == "") != strings.Contains(sender.got.Text(), "<weir-data>") {
				t.Fatalf("%s: %s", coding, text)
			}
			a.workUntil(1)
		}
	}
}

func TestCompressedRepliesAreRelayedAndCounted(t *testing.T) {
	t.Parallel()
	var reply bytes.Buffer
	w := gzip.NewWriter(&reply)
	_, err := io.WriteString(w, `{"usage":{"input_tokens":700,"output_tokens":3}}`)
	check(t, errors.Join(err, w.Close()))
	offered := ""
	r := newRig(t, func(r *rig) {
		r.upstream = serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			offered = request.Header.Get("Accept-Encoding")
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(reply.Bytes())
		}))
	})
	a := r.agent(wire.Anthropic, "Hello.")
	a.Header.Set("Accept-Encoding", "gzip, deflate, br, zstd")
	if _, text := a.post(a.body()); text != reply.String() || offered != "gzip, deflate, zstd" || r.account().Usage.Input != 700 {
		t.Errorf("offered %q, counted %+v", offered, r.account().Usage)
	}
}

func TestStreams(t *testing.T) {
	inEachDialect(t, func(t *testing.T, d *wire.Dialect) {
		r := newRig(t)
		a := r.agent(d, "Work.").workUntil(1)
		a.Request.Stream = true

		a.expect(weirtest.Reply{Hold: make(chan struct{})})
		ctx, leave := context.WithCancel(t.Context())
		response, err := a.Post(ctx, a.body())
		check(t, err)
		defer response.Body.Close()
		_, err = bufio.NewReader(response.Body).ReadString('\n') // while the upstream is still open
		check(t, err)
		leave()
		<-a.got.Disconnected

		a.expect(weirtest.Reply{Text: filler(1, 100), Drop: true})
		broken, err := a.Post(t.Context(), a.body())
		check(t, err)
		defer broken.Body.Close()
		if _, err := io.ReadAll(broken.Body); err == nil {
			t.Error("a broken stream ended cleanly")
		}

		a.expect(weirtest.Reply{Text: "Done."})
		a.post(a.body())
		if u := r.account().Usage; u.Input != a.got.Usage.Prompt() || u.Output == 0 {
			t.Errorf("a stream's usage was read as %+v, want %+v", u, a.got.Usage)
		}
	})
}

func TestWhatWeirCantReadGoesThroughAsItIs(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(r *rig) {
		r.upstream = serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			body, _ := io.ReadAll(request.Body)
			_, _ = w.Write(body)
		}))
	})
	for _, body := range []string{
		"", "not JSON", `{"messages":[{"role":"user","content":"cut off`, `{"messages":[]}`, `{"messages":7}`, `[]`, `{"messages":[1,null,"x",[]]} `,
		`{"messages":[{"role":"user","content":"half a pair: \ud83d"}]}`, `{"messages":[{"role":"assistant","content":7}]}`,
		`{"messages":[{"role":"user","content":"a"}],"messages":[]}`, "\ufeff" + `{"messages":[]}`, `{"messages":[{"role":"user","content":"a"}]}}`,
		"{\n  \"messages\": [\n    {\"role\": \"user\",\n \"content\": \"\xff\"}\n  ]\n}", strings.Repeat("[", 100_000),
	} {
		for _, d := range dialects {
			body := strings.ReplaceAll(body, "messages", map[*wire.Dialect]string{wire.Anthropic: "messages", wire.Chat: "messages", wire.Responses: "input", wire.Gemini: "contents"}[d])
			if response, text := r.agent(d, "").post([]byte(body)); text != body || response.Header.Get(weir.TroubleHeader) != "" {
				t.Errorf("%s: %.80q came through as %.200q", d.Name, body, text)
			}
		}
	}
	lacks(t, r.logged(), "level=WARN", "level=ERROR")
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { return len(p), nil }

func TestOversizedBodyGets413(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, r.url+"/v1/messages", io.LimitReader(zeros{}, weir.MaxBody+1))
	check(t, err)
	request.ContentLength = weir.MaxBody + 1
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if inOrder(t, string(text), "request_too_large", "128 MB"); response.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("status %d", response.StatusCode)
	}
}

func TestCountingCountsTheViewAndRecordsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	count := func(a *agent) string {
		request, err := a.Dialect.Post(t.Context(), r.url, "dummy", a.Request, a.body())
		check(t, err)
		request.URL.Path += "/count_tokens"
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return string(text)
	}
	a := r.agent(wire.Anthropic, "Work.").workUntil(2)
	before := fmt.Sprint(files(t, r.dir))
	counted := count(a)
	count(r.agent(wire.Anthropic, "Unknown.").add(`{"role":"assistant","content":"Yes."}`).say("Count this."))
	if fmt.Sprint(files(t, r.dir)) != before {
		t.Error("counting changed the store")
	}
	inOrder(t, counted, fmt.Sprint(a.work(1).got.Usage.Prompt()))
}

func TestHeldHistoryPassesThroughAndSaysWhy(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	a := r.agent(wire.Responses, "Hello.")
	_, text := a.post([]byte(`{"model":"gpt-6.2-sol","input":"Hello."}`))
	id := regexp.MustCompile(`resp_\w+`).FindString(text)
	body := fmt.Sprintf(`{"model":"gpt-6.2-sol","previous_response_id":%q,"input":[{"role":"user","content":"More."}]}`, id)
	a.expect(weirtest.Reply{})
	if a.post([]byte(body)); string(a.got.Body) != body || !strings.Contains(r.account().Passed, "previous_response_id") || r.account().Spent == 0 {
		t.Errorf("the account is %+v", r.account())
	}
}

func TestOpenAIsBuiltInTools(t *testing.T) {
	t.Parallel()
	var got []byte
	r := newRig(t, func(r *rig) {
		r.options.Ceiling = 30_000
		r.upstream = serve(t, http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { got, _ = io.ReadAll(request.Body) }))
	})
	a := r.agent(wire.Responses, "Work.")
	a.add(`{"type":"apply_patch_call","call_id":"p","operation":{"type":"create_file","path":"gate.go","diff":"+package gate // the whole file"}}`,
		`{"type":"apply_patch_call_output","call_id":"p","status":"completed"}`, `{"type":"computer_call","call_id":"c"}`,
		`{"type":"computer_call_output","call_id":"c","output":{"image_url":"data:image/png;base64,`+strings.Repeat("A", 400_000)+`"}}`)
	for n := 0; r.cuts() == 0; n++ {
		a.add(fmt.Sprintf(`{"type":"shell_call","call_id":"s%d","action":{"commands":["make part%[1]d"]}}`, n),
			fmt.Sprintf(`{"type":"shell_call_output","call_id":"s%d","output":[{"stdout":%q,"stderr":"","outcome":{"exit_code":0}}]}`, n, filler(n, 12_000)))
		if a.post(a.body()); n == 0 {
			inOrder(t, string(got), "computer_call_output", `"stdout":"output 0`, "[Weir kept", `"outcome"`)
		}
	}
	inOrder(t, string(got), "==> gate.go <==", "the whole file", "shell_call make part")

	a.add(`{"type":"item_reference","id":"msg_1"}`).say("Go on.")
	if a.post(a.body()); !bytes.Equal(got, a.body()) || !strings.Contains(r.account().Passed, "item_reference") {
		t.Errorf("the account is %+v", r.account())
	}
}
