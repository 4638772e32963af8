package wire_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/wire"
)

var dialects = []*wire.Dialect{wire.Anthropic, wire.Responses, wire.Chat, wire.Gemini}

type pair struct {
	d    *wire.Dialect
	a, b string
}

func same(p pair) (sum, shape bool) {
	sumA, shapeA := p.d.Decode([]byte(p.a)).Sum()
	sumB, shapeB := p.d.Decode([]byte(p.b)).Sum()
	return bytes.Equal(sumA, sumB), bytes.Equal(shapeA, shapeB)
}

var alike = []pair{
	{wire.Anthropic, `{"role":"user","content":"é"}`, `{"content":[{"type":"text","text":"\u00e9","cache_control":{"type":"ephemeral"}}],"role":"user"}`},
	{wire.Anthropic, `{"role":"assistant","content":[{"type":"thinking","thinking":"x","signature":"s"},{"type":"tool_use","id":"1","name":"t","input":{"a":1,"b":"\u0041"}}]}`,
		`{"role":"assistant","content":[{"type":"tool_use","id":"1","name":"t","input":{"b": "A", "a": 1}}]}`},
	{wire.Anthropic, `{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":"x"}]}`,
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","is_error":false,"content":[{"type":"text","text":"x"}]}]}`},
	{wire.Anthropic, `{"role":"user","content":[{"type":"new","a":1}]}`, `{"role":"user","content":[{"a":1,"type":"new","cache_control":{"type":"ephemeral"}}]}`},
	{wire.Responses, `{"role":"user","content":"x"}`, `{"type":"message","id":"msg_1","role":"user","content":[{"type":"input_text","text":"x"}],"meta":1}`},
	{wire.Responses, `{"type":"compaction","encrypted_content":"x","internal_chat_message_metadata_passthrough":{"a":1}}`, `{"type":"compaction","id":"c","encrypted_content":"x"}`},
	{wire.Chat, `{"role":"assistant","content":null,"reasoning_content":"x","tool_calls":[{"id":"1","function":{"name":"t","arguments":"{\"a\": 1}"}}]}`,
		`{"role":"assistant","content":"","tool_calls":[{"id":"1","type":"function","function":{"name":"t","arguments":"{\"a\":1}"}}]}`},
	{wire.Gemini, `{"role":"model","parts":[{"text":"x","thought":true},{"functionCall":{"name":"t"},"thoughtSignature":"s"}]}`,
		`{"role":"model","parts":[{"function_call":{"name":"t","args":{}},"thoughtSignature":"skip"}]}`},
}

func TestSumIgnoresWhatClientsChange(t *testing.T) {
	for _, p := range alike {
		if sum, _ := same(p); !sum {
			t.Errorf("%s\nand %s differ", p.a, p.b)
		}
	}
}

func TestSumTellsContentApart(t *testing.T) {
	result := `{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":"x"}]}`
	image := `{"role":"user","content":[{"type":"image","source":{"type":"url","url":"x"}}]}`
	for p, wantShape := range map[pair]bool{
		{wire.Anthropic, result, strings.Replace(result, `"x"`, `"y"`, 1)}:                           true,
		{wire.Anthropic, result, strings.Replace(result, `"x"`, `"x","is_error":true`, 1)}:           true,
		{wire.Anthropic, result, strings.Replace(result, `"1"`, `"2"`, 1)}:                           false,
		{wire.Anthropic, image, strings.Replace(image, `"x"`, `"y"`, 1)}:                             false,
		{wire.Chat, `{"role":"user","content":"x"}`, `{"role":"system","content":"x"}`}:              false,
		{wire.Responses, `{"type":"item_reference","id":"a"}`, `{"type":"item_reference","id":"b"}`}: false,
	} {
		if sum, shape := same(p); sum || shape != wantShape {
			t.Errorf("%s\nand %s: same sum %t, same shape %t", p.a, p.b, sum, shape)
		}
	}
}

func TestEditsKeepAllElse(t *testing.T) {
	for _, p := range []pair{
		{wire.Anthropic, `{"x":1.0,"role":"user","content":[{"type":"tool_result","y":2,"tool_use_id":"1","content":[{"type":"image"},{"type":"text","text":"old","cache_control":{"type":"ephemeral"}}]}]}`,
			`{"x":1.0,"role":"user","content":[{"type":"tool_result","y":2,"tool_use_id":"1","content":[{"type":"text","text":"new","cache_control":{"type":"ephemeral"}},{"type":"image"}]}]}`},
		{wire.Responses, `{"type":"custom_tool_call_output","call_id":"1","output":[{"type":"input_text","text":"a"},{"type":"input_text","text":"b"}],"y":2}`,
			`{"type":"custom_tool_call_output","call_id":"1","output":[{"type":"input_text","text":"new"}],"y":2}`},
		{wire.Chat, `{"role":"tool","name":"t","tool_call_id":"1","content":"old"}`, `{"role":"tool","name":"t","tool_call_id":"1","content":"new"}`},
		{wire.Gemini, `{"role":"user","parts":[{"function_response":{"name":"t","response":{"result":"old"}}}]}`,
			`{"role":"user","parts":[{"function_response":{"name":"t","response":{"result":"new"}}}]}`},
		{wire.Gemini, `{"parts":[{"functionResponse":{"id":"1","name":"t","response":{"rows":[1]}}}]}`,
			`{"parts":[{"functionResponse":{"id":"1","name":"t","response":{"output":"new"}}}]}`},
	} {
		m := p.d.Decode([]byte(p.a))
		if got := p.d.Encode(m.With([]wire.Block{m.Blocks[0].WithText("new")})); len(got) != 1 || string(got[0]) != p.b {
			t.Errorf("got  %s\nwant %s", got, p.b)
		}
	}
}

func TestWithoutThinking(t *testing.T) {
	for _, p := range []pair{
		{wire.Anthropic, `{"role":"assistant","content":[{"type":"redacted_thinking","data":"x"}]}`, `{"role":"assistant","content":[{"type":"text","text":"(no reply)"}]}`},
		{wire.Responses, `{"type":"reasoning","id":"rs_1","encrypted_content":"x"}`, ``},
		{wire.Responses, `{"type":"message","id":"msg_1","role":"assistant","phase":"final","content":"x"}`, `{"type":"message","role":"assistant","phase":"final","content":"x"}`},
		{wire.Chat, `{"role":"assistant","content":"x","reasoning_details":[{"signature":"s"}]}`, `{"role":"assistant","content":"x"}`},
	} {
		if got := bytes.Join(p.d.Encode(p.d.WithoutThinking(p.d.Decode([]byte(p.a)))), nil); string(got) != p.b {
			t.Errorf("got  %s\nwant %s", got, p.b)
		}
	}
}

func TestUsageOfABrokenStream(t *testing.T) {
	stream := "event: message_start\r\ndata: " + `{"message":{"usage":{"input_tokens":3,"cache_read_input_tokens":50,"cache_creation_input_tokens":7,` +
		`"cache_creation":{"ephemeral_1h_input_tokens":5},"output_tokens":1}}}` + "\r\n\r\ndata: " + `{"usage":{"output_tokens":9}}` + "\r\n\r\ndata: {\"usage\":{\"outp"
	if got, want := wire.Anthropic.Usage([]byte(stream)), (wire.Usage{Input: 60, CacheRead: 50, CacheWrite: 7, LongWrite: 5, Output: 9}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestReadRefusal(t *testing.T) {
	for text, want := range map[string]wire.Refusal{
		`prompt is too long: 210000 tokens \u003e 200000 maximum`:                                    {TooLong: true, Window: 200_000},
		`This model's maximum context length is 8192 tokens. However, you requested 9000`:            {TooLong: true, Window: 8192},
		`request (2918 tokens) exceeds the available context size (2048 tokens), try increasing it`:  {TooLong: true, Window: 2048},
		`The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).`:    {TooLong: true, Window: 1_048_576},
		`Your input exceeds the context window of this model.`:                                       {TooLong: true},
		"Invalid `signature` in `thinking` block. The block is bound to a different conversation. R": {Bound: true},
		`max_tokens: 900000 tokens > 128000, which is the maximum allowed`:                           {},
	} {
		if got := wire.ReadRefusal([]byte(text)); got != want {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

// Split agrees with a real parser on what is JSON, and loses no byte of it.
func FuzzSplit(f *testing.F) {
	for _, seed := range []string{`{"model":"m","messages":[{"a":1},2],"tools":[],"z":null}`, ` { "messages" : [ ] } `, `{"messages":[1,]}`, `{"a":1 2}`, `{1:2}`, `{"messages":[`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		body, err := wire.Anthropic.Split(raw, nil)
		valid := jsontext.Value(raw).IsValid(wire.Lenient) && jsontext.Value(raw).Kind() == '{'
		if valid != (err == nil) && (err == nil || !strings.Contains(err.Error(), "twice")) {
			t.Fatalf("valid: %t, but the error is %v", valid, err)
		}
		if err != nil || body.Messages == nil {
			return
		}
		got, want := jsontext.Value(body.Append(nil, body.Messages)), jsontext.Value(raw).Clone()
		if got.Compact(wire.Lenient) != nil || want.Compact(wire.Lenient) != nil || !bytes.Equal(got, want) {
			t.Fatalf("%s became %s", want, got)
		}
	})
}

// Any JSON decodes, is sent again as it was, and is still JSON after any edit.
func FuzzDecode(f *testing.F) {
	for _, p := range alike {
		f.Add([]byte(p.a))
		f.Add([]byte(p.b))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		for _, d := range dialects {
			d.Usage(raw)
			d.Reply(raw)
			if !jsontext.Value(raw).IsValid(wire.Lenient) {
				continue
			}
			before := string(raw)
			m := d.Decode(raw)
			if m.Sum(); string(d.Encode(m)[0]) != before {
				t.Fatalf("%s changed %s", d.Name, before)
			}
			for _, edited := range append(d.Encode(m.With(m.Blocks)), d.Encode(d.WithoutThinking(m))...) {
				if !jsontext.Value(edited).IsValid(wire.Lenient) {
					t.Fatalf("%s made %s of %s", d.Name, edited, raw)
				}
			}
		}
	})
}

// Whatever a server streams, the reply is JSON that can be sent back.
func FuzzReadStream(f *testing.F) {
	f.Add(`{"type":"content_block_start","content_block":{"type":"tool_use","id":"1","input":{}}}|{"type":"content_block_delta","delta":{"partial_json":"{\"a"}}|{"type":"message_stop"}`)
	f.Add(`{"type":"response.output_item.done","item":{"type":"function_call","arguments":"["}}|{"type":"response.completed"}`)
	f.Add(`{"choices":[{"delta":{"tool_calls":[{"function":{"name":"t"}}]},"finish_reason":"stop"}]}|[DONE]`)
	f.Add(`{"candidates":[{"content":{"parts":[{"text":"a"},{"text":"b"}]},"finishReason":"STOP"}]}|{"error":{"message":"x"}}`)
	f.Fuzz(func(t *testing.T, events string) {
		for _, d := range dialects {
			reply, _ := d.ReadStream(strings.NewReader("data: "+strings.ReplaceAll(events, "|", "\r\n\r\ndata:")), func(wire.Delta) {})
			for _, m := range reply.Messages {
				if raw := d.Encode(m)[0]; !jsontext.Value(raw).IsValid(wire.Lenient) {
					t.Fatalf("%s made %s", d.Name, raw)
				}
			}
		}
	})
}
