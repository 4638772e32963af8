package weirtest

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

const maxChatID = 40

// chat is the face of the Chat Completions API.
type chat struct {
	openai
	body struct {
		openaiRequest
		Messages      []chatMessage `json:"messages"`
		StreamOptions *struct {
			IncludeUsage bool `json:"include_usage"`
		} `json:"stream_options"`
	}
}

type chatMessage struct {
	Role       string     `json:"role"`
	Content    content    `json:"content"`
	Calls      []chatCall `json:"tool_calls"`
	ToolCallID string     `json:"tool_call_id"`
}

// A chatCall is a call in a request or a reply, or a piece of one in a stream.
type chatCall struct {
	Index    *int   `json:"index,omitzero"`
	ID       string `json:"id,omitzero"`
	Type     string `json:"type,omitzero"`
	Function struct {
		Name      string `json:"name,omitzero"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Custom struct {
		Name  string `json:"name"`
		Input string `json:"input"`
	} `json:"custom,omitzero"`
}

func (f *chat) read(hr *http.Request, r *Request) *Error {
	if e := f.open(hr, r, &f.body, &f.body.openaiRequest); e != nil {
		return e
	}
	if f.body.StreamOptions != nil && !r.Stream {
		return invalid("The 'stream_options' parameter is only allowed when 'stream' is enabled.").about("stream_options", "")
	}
	if len(f.body.Messages) == 0 {
		return emptyArray("messages")
	}
	for i, m := range f.body.Messages {
		role, blocks, e := m.blocks(fmt.Sprintf("messages[%d]", i))
		if e != nil {
			return e
		}
		r.add(role, i, i, blocks...)
	}
	return firstError(r, f.checkPairs, f.body.markEnd)
}

func emptyArray(param string) *Error {
	return invalid("Invalid '%s': empty array. Expected an array with minimum length 1, but got an empty array instead.", param).
		about(param, "empty_array")
}

func (m chatMessage) blocks(param string) (Role, []Block, *Error) {
	role := openaiRole(m.Role)
	blocks, e := openaiContent(m.Content, param+".content", "text")
	switch {
	case e != nil:
	case role == "" && m.Role != "tool":
		e = unsupported(param+".role", m.Role, "'system', 'assistant', 'user', 'tool', and 'developer'")
	case m.Calls != nil && len(m.Calls) == 0:
		e = emptyArray(param + ".tool_calls")
	case m.Content.parts != nil && len(blocks) == 0:
		e = emptyArray(param + ".content")
	case m.Content.absent() && m.Calls == nil:
		e = invalid("Invalid value for 'content': expected a string, got null.").about(param+".content", "")
	case role != User && only(blocks, Media) != nil:
		e = invalid("Invalid '%s'. Image URLs are only allowed for messages with role 'user', "+
			"but this message with role '%s' contains an image URL.", param, m.Role).about(param, "invalid_value")
	case m.Role == "tool":
		result := Block{Kind: ToolResult, ID: m.ToolCallID}
		result.enclose(blocks)
		return User, []Block{result}, checkCallID(m.ToolCallID, param+".tool_call_id", maxChatID)
	}
	for i, call := range m.Calls {
		e = cmp.Or(e, checkCallID(call.ID, fmt.Sprintf("%s.tool_calls[%d].id", param, i), maxChatID))
		blocks = append(blocks, Block{
			Kind: ToolCall,
			ID:   call.ID,
			Name: cmp.Or(call.Function.Name, call.Custom.Name),
			Text: cmp.Or(call.Function.Arguments, call.Custom.Input),
		})
	}
	if len(blocks) == 0 {
		blocks = []Block{{Kind: Text}} // an empty message still parts a call from its result
	}
	return role, blocks, e
}

func (*chat) checkPairs(r *Request) (e *Error) {
	fault, blamed := pair(r.Blocks)
	switch fault {
	case paired:
		return nil
	case unanswered:
		e = invalid("An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. "+
			"The following tool_call_ids did not have response messages: %s", strings.Join(ids(blamed), ", "))
	case unasked:
		e = invalid("Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'.")
	default:
		e = invalid("Invalid parameter: Duplicate value for 'tool_call_id' of '%s'.", blamed[0].ID)
	}
	return e.about(fmt.Sprintf("messages.[%d].role", blamed[0].message), "")
}

func (*chat) tooLong(tokens, window int) *Error {
	return invalid("This model's maximum context length is %d tokens. However, your messages resulted in %d tokens. "+
		"Please reduce the length of the messages.", window, tokens).about("messages", "context_length_exceeded")
}

type chatCompletion struct {
	ID      string       `json:"id"`
	Object  string       `json:"object"`
	Created int64        `json:"created"`
	Model   string       `json:"model"`
	Choices []chatChoice `json:"choices"`
	Usage   *chatUsage   `json:"usage,omitzero"`
}

type chatChoice struct {
	Index   int        `json:"index"`
	Message *chatReply `json:"message,omitzero"`
	Delta   *chatReply `json:"delta,omitzero"`
	Finish  *string    `json:"finish_reason"`
}

type chatReply struct {
	Role    Role       `json:"role,omitzero"`
	Content *string    `json:"content"`
	Calls   []chatCall `json:"tool_calls,omitzero"`
}

type chatUsage struct {
	Input         int                 `json:"prompt_tokens"`
	InputDetails  openaiInputDetails  `json:"prompt_tokens_details"`
	Output        int                 `json:"completion_tokens"`
	OutputDetails openaiOutputDetails `json:"completion_tokens_details"`
	Total         int                 `json:"total_tokens"`
}

func (f *chat) render(r *Request, a *answer) (any, []event) {
	u := r.Usage
	usage := &chatUsage{u.Prompt(), openaiInputDetails{u.CacheRead, u.CacheWrite}, u.Output, openaiOutputDetails{a.thinking}, u.Prompt() + u.Output}
	completion := func(object string, usage *chatUsage, choices ...chatChoice) chatCompletion {
		return chatCompletion{"chatcmpl-" + a.id, object, a.created, r.Model, choices, usage}
	}
	var events []event
	emit := func(usage *chatUsage, choices ...chatChoice) {
		events = append(events, event{data: completion("chat.completion.chunk", usage, choices...)})
	}
	delta := func(d chatReply) { emit(nil, chatChoice{Delta: &d}) }

	message := chatReply{Role: Assistant, Content: nullable(a.Text)}
	delta(chatReply{Role: Assistant})
	for _, chunk := range chunks(a.Text) {
		delta(chatReply{Content: &chunk})
	}
	for i, call := range a.Calls {
		piece := chatCall{Index: &i, ID: call.ID, Type: "function"}
		piece.Function.Name = call.Name
		delta(chatReply{Calls: []chatCall{piece}})
		piece.Index, piece.Function.Arguments = nil, call.Input
		message.Calls = append(message.Calls, piece)
		for _, chunk := range chunks(call.Input) {
			piece = chatCall{Index: &i}
			piece.Function.Arguments = chunk
			delta(chatReply{Calls: []chatCall{piece}})
		}
	}
	finish := new(a.stop("stop", "tool_calls", "length"))
	emit(nil, chatChoice{Delta: &chatReply{}, Finish: finish})
	if f.body.StreamOptions != nil && f.body.StreamOptions.IncludeUsage {
		emit(usage)
	}
	events = append(events, event{data: "[DONE]"})
	return completion("chat.completion", usage, chatChoice{Message: &message, Finish: finish}), events
}

func (f *chat) interruption(e *Error, _ int) event { return event{data: f.failure(e)} }
