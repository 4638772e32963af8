package weirtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxBreakpoints = 4
	bindingBeta    = "thinking-binding-controls-2026-08-01"
	// billingLine opens Claude Code's first system block. The API takes that
	// block out of the prompt, so it may change without breaking the cache or
	// the thinking.
	billingLine = "x-anthropic-billing-header:"
)

// anthropic is the face of the Messages API.
type anthropic struct {
	noBinding bool
	body      anthropicRequest
	// deferred holds each tool's definition if that enters the prompt only where
	// it is referenced, and otherwise "".
	deferred map[string]string
	dropped  []anthropicDrop
}

type anthropicRequest struct {
	Model     string `json:"model"`
	MaxTokens *int   `json:"max_tokens"`
	Stream    bool   `json:"stream"`
	Tools     []struct {
		Mark *anthropicMark `json:"cache_control"`
		Rest jsontext.Value `json:",embed"` //nolint:staticcheck // it predates the option
	} `json:"tools"`
	ToolChoice struct {
		Type string `json:"type"`
	} `json:"tool_choice"`
	System   content `json:"system"`
	Messages []struct {
		Role    Role    `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
	Mark     *anthropicMark `json:"cache_control"`
	Thinking struct {
		Type    string `json:"type"`
		Display string `json:"display"`
		Binding *struct {
			OnMismatch string `json:"prefix_mismatch_behavior"`
		} `json:"block_binding"`
	} `json:"thinking"`
}

type anthropicMark struct {
	TTL string `json:"ttl"`
}

func (*anthropic) rules() rules {
	return rules{callPrefix: "toolu_", minCached: 512, lookBack: 20}
}

func (f *anthropic) read(hr *http.Request, r *Request) *Error {
	if cmp.Or(hr.Header.Get("X-Api-Key"), bearer(hr)) == "" {
		return &Error{Status: http.StatusUnauthorized, Message: "x-api-key header is required"}
	}
	if hr.Header.Get("Anthropic-Version") == "" {
		return invalid("anthropic-version: header is required")
	}
	if e := anthropicDecode(r.Body, &f.body, ""); e != nil {
		return e
	}
	r.Model, r.Stream = f.body.Model, f.body.Stream
	return firstError(r, f.checkParameters, f.checkOrder, f.readTools, f.readSystem, f.readMessages,
		f.checkPairs, f.checkMarks, f.checkThinking)
}

func anthropicDecode(data []byte, v any, path string) *Error {
	err := decode(data, v)
	if err == nil {
		return nil
	}
	if at, ok := misfit(err); ok {
		return invalid("%s: Input does not match the expected shape.", cmp.Or(strings.TrimPrefix(path+at, "."), "body"))
	}
	return invalid("The request body is not valid JSON: %v", err)
}

func (f *anthropic) thinks() bool {
	return f.body.Thinking.Type != "" && f.body.Thinking.Type != "disabled"
}

func (f *anthropic) checkParameters(r *Request) *Error {
	betas := strings.Join(r.Header.Values("Anthropic-Beta"), ",")
	forced := f.body.ToolChoice.Type == "any" || f.body.ToolChoice.Type == "tool"
	unforceable := slices.ContainsFunc([]string{"fable-5-", "opus-5-", "sonnet-5-"},
		func(family string) bool { return strings.Contains(r.Model, family) })
	switch {
	case r.Model == "":
		return invalid("model: Field required")
	case f.body.MaxTokens == nil && !r.Counting:
		return invalid("max_tokens: Field required")
	case len(f.body.Messages) == 0:
		return invalid("messages: at least one message is required")
	case f.body.Thinking.Binding != nil && (!f.thinks() || !strings.Contains(betas, bindingBeta)):
		return invalid("thinking.%s.block_binding: Extra inputs are not permitted", f.body.Thinking.Type)
	case forced && unforceable:
		return invalid(`tool_choice: type "tool" and "any" are not supported for this model.`)
	}
	return nil
}

func (f *anthropic) checkOrder(r *Request) *Error {
	var last Role
	for i, m := range f.body.Messages {
		switch {
		case m.Role != User && m.Role != Assistant && m.Role != System:
			return invalid(`messages: Unexpected role %q. Allowed roles are "user", "assistant" or "system"`, m.Role)
		case m.Role == System && last != User && last != System:
			return invalid("messages.%d: role 'system' must follow a 'user' message", i)
		case m.Role == User && last == System:
			return invalid("messages.%d: role 'system' must precede an 'assistant' message or end the array", i-1)
		}
		last = m.Role
	}
	if last == Assistant && !r.Counting {
		return invalid("This model does not support assistant message prefill. The conversation must end with a user message.")
	}
	return nil
}

func (f *anthropic) readTools(r *Request) *Error {
	f.deferred = map[string]string{}
	for i, raw := range f.body.Tools {
		path := fmt.Sprintf("tools.%d", i)
		var tool struct {
			Type  string `json:"type"`
			Name  string `json:"name"`
			Defer bool   `json:"defer_loading"`
		}
		if e := anthropicDecode(raw.Rest, &tool, path); e != nil {
			return e
		}
		b := Block{Kind: ToolDef, Name: cmp.Or(tool.Name, tool.Type), Text: canonical(raw.Rest)}
		if !isName(b.Name) {
			return invalid("%s.custom.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'", path)
		}
		if _, taken := f.deferred[tool.Name]; taken && tool.Name != "" {
			return invalid("tools: Tool names must be unique.")
		}
		r.Tools = append(r.Tools, b.Name)
		if tool.Defer {
			f.deferred[tool.Name] = b.Text
			continue
		}
		f.deferred[tool.Name] = ""
		if e := raw.Mark.put(&b, path); e != nil {
			return e
		}
		r.add(System, -1, -1, b)
	}
	return nil
}

func (f *anthropic) readSystem(r *Request) *Error {
	blocks, e := f.content(f.body.System, "system")
	if e != nil {
		return e
	}
	if e := checkText(blocks, "system"); e != nil {
		return e
	}
	if len(blocks) > 0 && strings.HasPrefix(blocks[0].Text, billingLine) {
		blocks = blocks[1:]
	}
	r.add(System, -1, -1, blocks...)
	return nil
}

func (f *anthropic) readMessages(r *Request) *Error {
	turn := 0
	for i, m := range f.body.Messages {
		blocks, e := f.content(m.Content, fmt.Sprintf("messages.%d.content", i))
		if e = cmp.Or(e, checkText(blocks, "messages")); e != nil {
			return e
		}
		switch {
		case len(blocks) == 0 && m.Role != System:
			return invalid("messages.%d: all messages must have non-empty content except for the optional final assistant message", i)
		case i == 0 && m.Role != User && blocks[0].Name != "compaction":
			return invalid(`messages: first message must use the "user" role`)
		case m.Role != User && only(blocks, ToolResult) != nil:
			return invalid("messages.%d: `tool_result` blocks can only be in `user` messages", i)
		case m.Role != Assistant && only(blocks, ToolCall) != nil:
			return invalid("messages.%d: `tool_use` blocks can only be in `assistant` messages", i)
		case m.Role != Assistant && only(blocks, Thinking) != nil:
			return invalid("messages.%d: `thinking` blocks can only be in `assistant` messages", i)
		}
		if i > 0 && m.Role != f.body.Messages[i-1].Role {
			turn++
		}
		r.add(m.Role, i, turn, blocks...)
	}
	return nil
}

func checkText(blocks []Block, section string) *Error {
	for _, b := range blocks {
		switch {
		case b.Kind != Text:
		case b.Text == "":
			return invalid("%s: text content blocks must be non-empty", section)
		case strings.TrimSpace(b.Text) == "":
			return invalid("%s: text content blocks must contain non-whitespace text", section)
		}
	}
	return nil
}

func anthropicPath(b Block) string { return fmt.Sprintf("messages.%d.content.%d", b.message, b.part) }

func (*anthropic) checkPairs(r *Request) *Error {
	switch fault, blamed := pair(r.Blocks); fault {
	case unanswered:
		return invalid("messages.%d: `tool_use` ids were found without `tool_result` blocks immediately after: %s. "+
			"Each `tool_use` block must have a corresponding `tool_result` block in the next message.",
			blamed[0].message, strings.Join(ids(blamed), ", "))
	case unasked:
		return invalid("%s: unexpected `tool_use_id` found in `tool_result` blocks: %s. "+
			"Each `tool_result` block must have a corresponding `tool_use` block in the previous message.",
			anthropicPath(blamed[0]), blamed[0].ID)
	case repeatedCall:
		return invalid("%s: `tool_use` ids must be unique", anthropicPath(blamed[0]))
	case repeatedResult:
		return invalid("%s: each tool_use must have a single result. Found multiple `tool_result` blocks with id: %s",
			anthropicPath(blamed[0]), blamed[0].ID)
	}
	return nil
}

// put adds the breakpoint m, which may be nil, to b.
func (m *anthropicMark) put(b *Block, path string) *Error {
	switch {
	case m == nil:
	case b.Kind == Thinking:
		return invalid("%s.thinking.cache_control: Extra inputs are not permitted", path)
	case m.TTL == "" || m.TTL == "5m":
		b.marks = append(b.marks, 5*time.Minute)
	case m.TTL == "1h":
		b.marks = append(b.marks, time.Hour)
	default:
		return invalid("%s.cache_control.ttl: Input should be '5m' or '1h'", path)
	}
	return nil
}

// checkMarks puts the top-level breakpoint on the last block that can take it,
// where it merges with an equal one, and checks them all.
func (f *anthropic) checkMarks(r *Request) *Error {
	for i, b := range slices.Backward(r.Blocks) {
		if b.Kind == Thinking {
			continue
		}
		if e := f.body.Mark.put(&b, "body"); e != nil {
			return e
		}
		r.Blocks[i].marks = slices.Compact(b.marks)
		break
	}
	var marks []time.Duration
	for _, b := range r.Blocks {
		for _, lifetime := range b.marks {
			if len(marks) > 0 && lifetime > marks[len(marks)-1] {
				return invalid("cache_control.ttl: a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block. " +
					"Note that blocks are processed in the following order: `tools`, `system`, `messages`.")
			}
			marks = append(marks, lifetime)
		}
	}
	if len(marks) > maxBreakpoints {
		return invalid("A maximum of %d blocks with cache_control may be provided. Found %d.", maxBreakpoints, len(marks))
	}
	return nil
}

func (f *anthropic) checkThinking(r *Request) *Error {
	if f.noBinding && f.thinks() && !r.Counting {
		if steps := openSteps(r.Blocks); len(steps) > 0 && steps[0][0].Kind != Thinking {
			first, found := steps[0][0], "text"
			if first.Kind == ToolCall {
				found = "tool_use"
			}
			return invalid("%s.type: Expected `thinking` or `redacted_thinking`, but found `%s`. When `thinking` is enabled, "+
				"a final `assistant` message must start with a thinking block.", anthropicPath(first), found)
		}
	}
	binding := f.body.Thinking.Binding
	return r.bind(func(b Block, v verdict) (bool, *Error) {
		switch {
		case v == forged:
			return false, invalid("%s: Invalid `signature` in `thinking` block", anthropicPath(b))
		case v == edited:
			return false, invalid("%s: `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified. "+
				"These blocks must remain as they were in the original response.", anthropicPath(b))
		case f.noBinding || r.Counting: // clients count parts of a prompt alone
			return true, nil
		case binding != nil && binding.OnMismatch == "drop_block":
			f.dropped = append(f.dropped, anthropicDrop{"thinking_dropped", anthropicPath(b), "prefix_binding_mismatch"})
			return false, nil
		}
		return false, invalid("%s: Invalid `signature` in `thinking` block. The block is bound to a different conversation. "+
			"Remove the block, or set `thinking.block_binding.prefix_mismatch_behavior` to \"drop_block\".", anthropicPath(b))
	})
}

func (*anthropic) tooLong(tokens, window int) *Error {
	return invalid("prompt is too long: %d tokens > %d maximum", tokens, window)
}
