package wire

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
)

// A growing object is one whose string members arrive in pieces.
type growing struct {
	object
	names []string
	texts []*strings.Builder
}

func (g *growing) add(name, text string) {
	i := slices.Index(g.names, name)
	if i < 0 {
		i, g.names, g.texts = len(g.names), append(g.names, name), append(g.texts, &strings.Builder{})
		g.texts[i].WriteString(g.str(name))
	}
	g.texts[i].WriteString(text)
}

func (g *growing) grown() object {
	o := g.object
	for i, name := range g.names {
		o = o.with(name, marshal(g.texts[i].String()))
	}
	return o
}

func endOf(reason string) End {
	switch reason {
	case "max_tokens", "model_context_window_exceeded", "max_output_tokens", "length", "MAX_TOKENS":
		return Truncated
	case "refusal", "content_filter", "SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII":
		return Refused
	}
	return Complete
}

type anthropicAssembly struct{ blocks []*growing }

func (anthropic) assembly() assembly { return &anthropicAssembly{} }

func (a *anthropicAssembly) event(o object, s *stream) bool {
	switch delta := o.obj("delta"); o.str("type") {
	case "content_block_start":
		block := o.obj("content_block")
		if a.blocks = append(a.blocks, &growing{object: block}); block.str("type") == "tool_use" {
			s.delta(Call, block.str("name"))
		}
	case "content_block_delta":
		if i := o.num("index"); i >= 0 && i < len(a.blocks) {
			s.delta(Text, delta.str("text"))
			s.delta(Thinking, delta.str("thinking"))
			for _, m := range delta.without("type") {
				if isString(m.value) {
					a.blocks[i].add(m.name, unquote(m.value))
				}
			}
		}
	case "message_delta":
		s.End = endOf(delta.str("stop_reason"))
	}
	return o.str("type") == "message_stop"
}

func (a *anthropicAssembly) messages(s *stream) [][]byte {
	var content [][]byte
	for _, g := range a.blocks {
		block := g.grown()
		input := cmp.Or(block.str("partial_json"), string(block.get("input")))
		switch kind := block.str("type"); {
		case kind == "tool_use":
			block = block.with("input", s.input(input))
		case block.get("input") != nil:
			block = block.with("input", objectOrEmpty(input))
		case kind == "text" && strings.TrimSpace(block.str("text")) == "", kind == "thinking" && block.str("signature") == "":
			continue // neither can be sent back
		}
		content = append(content, block.without("partial_json").bytes())
	}
	return [][]byte{object{{"role", marshal(Assistant)}, {"content", array(content)}}.bytes()}
}

type responsesAssembly struct{ items []object }

func (responses) assembly() assembly { return &responsesAssembly{} }

func (r *responsesAssembly) event(o object, s *stream) bool {
	switch o.str("type") {
	case "response.output_text.delta":
		s.delta(Text, o.str("delta"))
	case "response.refusal.delta":
		s.delta(Text, o.str("delta"))
		s.End = Refused
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		s.delta(Thinking, o.str("delta"))
	case "response.output_item.added":
		s.delta(Call, o.obj("item").str("name"))
	case "response.output_item.done":
		r.items = append(r.items, o.obj("item"))
	case "response.incomplete":
		s.End = max(Truncated, endOf(o.obj("response").obj("incomplete_details").str("reason")))
		return true
	}
	return o.str("type") == "response.completed"
}

func (r *responsesAssembly) messages(s *stream) (items [][]byte) {
	// Reasoning can't be sent back without the item that it led to.
	for len(r.items) > 0 && r.items[len(r.items)-1].str("type") == "reasoning" {
		r.items = r.items[:len(r.items)-1]
	}
	for _, item := range r.items {
		if item.str("type") == "function_call" {
			item = item.with("arguments", marshal(string(s.input(item.str("arguments")))))
		}
		items = append(items, item.bytes())
	}
	return items
}

type chatAssembly struct {
	message growing
	calls   []*growing
	// at maps the index in a fragment to its call.
	at map[int]*growing
}

func (chat) assembly() assembly { return &chatAssembly{at: map[int]*growing{}} }

func (c *chatAssembly) event(o object, s *stream) (done bool) {
	for _, raw := range elements(o.get("choices")) {
		choice := parse(raw)
		delta := choice.obj("delta")
		c.message.add("content", s.delta(Text, delta.str("content")+delta.str("refusal")))
		for _, name := range reasoningFields {
			if text := delta.str(name); text != "" {
				c.message.add(name, s.delta(Thinking, text))
			}
		}
		for _, raw := range elements(delta.get("tool_calls")) {
			c.fragment(parse(raw), s)
		}
		if reason := choice.str("finish_reason"); reason != "" {
			s.End, done = endOf(reason), true
		}
	}
	return done
}

func (c *chatAssembly) fragment(f object, s *stream) {
	call, id := c.at[f.num("index")], f.str("id")
	// Some servers give every call index 0, and some give no id.
	if call == nil || id != "" && id != call.str("id") {
		call = &growing{object: f.without("index", "function").with("id", marshal(cmp.Or(id, "call_"+rand.Text())))}
		c.calls, c.at[f.num("index")] = append(c.calls, call), call
	}
	call.add("name", s.delta(Call, f.obj("function").str("name")))
	call.add("arguments", f.obj("function").str("arguments"))
}

func (c *chatAssembly) messages(s *stream) [][]byte {
	m := append(object{{"role", marshal(Assistant)}}, c.message.grown()...)
	var calls [][]byte
	for _, g := range c.calls {
		call := g.grown()
		f := object{{"name", marshal(call.str("name"))}, {"arguments", marshal(string(s.input(call.str("arguments"))))}}
		calls = append(calls, call.without("name", "arguments").with("type", marshal("function")).with("function", f.bytes()).bytes())
	}
	if calls != nil {
		m = m.with("tool_calls", array(calls))
	}
	return [][]byte{m.bytes()}
}

type geminiAssembly struct{ parts []*growing }

func (gemini) assembly() assembly { return &geminiAssembly{} }

func (g *geminiAssembly) event(o object, s *stream) (done bool) {
	if o.obj("promptFeedback").str("blockReason") != "" {
		s.End, done = Refused, true
	}
	for _, raw := range elements(o.get("candidates")) {
		candidate := parse(raw)
		for _, raw := range elements(candidate.obj("content").get("parts")) {
			g.part(parse(raw), s)
		}
		// A call that the provider couldn't parse is no reply at all, and worth asking again.
		if reason := candidate.str("finishReason"); reason != "" && reason != "MALFORMED_FUNCTION_CALL" {
			s.End, done = endOf(reason), true
		}
	}
	return done
}

func (g *geminiAssembly) part(part object, s *stream) {
	kind := Text
	if part.is("thought") {
		kind = Thinking
	}
	s.delta(kind, part.str("text"))
	s.delta(Call, part.obj("functionCall").str("name"))
	// A signature belongs to its own part, so only unsigned text is joined.
	isBare := func(p object) bool { return p.get("text") != nil && p.get("thoughtSignature") == nil }
	switch last := len(g.parts) - 1; {
	case isBare(part) && last >= 0 && isBare(g.parts[last].object) && g.parts[last].is("thought") == part.is("thought"):
		g.parts[last].add("text", part.str("text"))
	case !isBare(part) || part.str("text") != "":
		g.parts = append(g.parts, &growing{object: part})
	}
}

func (g *geminiAssembly) messages(*stream) [][]byte {
	parts := make([][]byte, len(g.parts))
	for i, p := range g.parts {
		parts[i] = p.grown().bytes()
	}
	return [][]byte{object{{"role", marshal("model")}, {"parts", array(parts)}}.bytes()}
}
