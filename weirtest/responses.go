package weirtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	maxResponsesID = 64
	// reasoned follows the stem in the id of an item that came after reasoning.
	// An item that keeps such an id is valid only with that reasoning.
	reasoned = "-rs"
)

// responses is the face of the Responses API.
type responses struct {
	openai
	noBinding bool
	held      *lru.Cache[string, []Block]
	body      struct {
		openaiRequest
		Instructions string         `json:"instructions"`
		Input        content        `json:"input"`
		Store        *bool          `json:"store"`
		Previous     string         `json:"previous_response_id"`
		Conversation jsontext.Value `json:"conversation"`
	}
	// history is the conversation without the tools and instructions, which a
	// later request doesn't inherit.
	history    []Block
	compacting bool
	dropped    []responsesDrop
}

type responsesHead struct {
	Type string `json:"type"`
	ID   string `json:"id"`
}

// responsesFields are the fields of the item types that the provider knows.
// Other types may use the same names differently.
type responsesFields struct {
	Role      string           `json:"role"`
	Phase     string           `json:"phase"`
	Content   content          `json:"content"`
	CallID    string           `json:"call_id"`
	Name      string           `json:"name"`
	Arguments string           `json:"arguments"`
	Input     string           `json:"input"`
	Output    content          `json:"output"`
	Summary   []responsesPart  `json:"summary"`
	Encrypted string           `json:"encrypted_content"`
	Tools     []jsontext.Value `json:"tools"`
}

func (f *responses) read(hr *http.Request, r *Request) *Error {
	if e := f.open(hr, r, &f.body, &f.body.openaiRequest); e != nil {
		return e
	}
	if f.body.Instructions != "" {
		r.add(System, -1, -1, Block{Kind: Text, Text: f.body.Instructions})
	}
	start := len(r.Blocks)
	if e := firstError(r, f.readHeld, f.readInput); e != nil {
		return e
	}
	f.history = slices.Clip(r.Blocks[start:])
	return firstError(r, f.checkPairs, f.checkReasoning, f.body.markEnd)
}

func (f *responses) stores() bool { return f.body.Store == nil || *f.body.Store }

func (f *responses) readHeld(r *Request) *Error {
	if f.body.Previous == "" {
		return nil
	}
	if kind := f.body.Conversation.Kind(); kind == '"' || kind == '{' {
		return invalid("Mutually exclusive parameters: 'previous_response_id' and 'conversation'.").about("", "mutually_exclusive_parameters")
	}
	history, ok := f.held.Get(f.body.Previous)
	if !ok {
		return invalid("Previous response with id '%s' not found.", f.body.Previous).about("previous_response_id", "previous_response_not_found")
	}
	r.Blocks = append(r.Blocks, history...)
	return nil
}

// readInput gives every item the same turn, because the API pairs a call with
// its result by id, whatever lies between them.
func (f *responses) readInput(r *Request) *Error {
	input := f.body.Input
	switch {
	case input.text != nil:
		r.add(User, 0, 0, Block{Kind: Text, Text: *input.text})
	case len(input.parts) == 0 && f.body.Previous == "":
		return missing("input")
	}
	seen := map[string]bool{}
	for i, raw := range input.parts {
		item, e := f.readItem(r, i, raw)
		if e != nil {
			return e
		}
		id := item.ID
		if id != "" && seen[id] {
			return invalid("Duplicate item found with id %s. Remove duplicate items from your input and try again.", id).about("input", "")
		}
		seen[id] = true
		if stem, _, ok := strings.Cut(id[strings.IndexByte(id, '_')+1:], reasoned); ok && !seen["rs_"+stem] {
			return invalid("Item '%s' of type '%s' was provided without its required 'reasoning' item: 'rs_%s'.", id, item.Type, stem).about("input", "")
		}
	}
	return nil
}

// readItem adds the i'th item to r.
func (f *responses) readItem(r *Request, i int, raw jsontext.Value) (responsesHead, *Error) {
	param := fmt.Sprintf("input[%d]", i)
	var head responsesHead
	if e := openaiDecode(raw, &head, param); e != nil {
		return head, e
	}
	var v responsesFields
	malformed := openaiDecode(raw, &v, param)
	var (
		role   = Assistant
		blocks []Block
		e      *Error
	)
	f.compacting = head.Type == "compaction_trigger"
	switch head.Type {
	case "", "message":
		role, blocks, e = v.message(param)
	case "function_call", "custom_tool_call":
		blocks = []Block{{Kind: ToolCall, ID: v.CallID, Name: v.Name, Text: cmp.Or(v.Arguments, v.Input), unread: head.Type}}
		e = checkCallID(v.CallID, param+".call_id", maxResponsesID)
	case "function_call_output", "custom_tool_call_output":
		role = User
		blocks, e = v.result(head.Type, param)
	case "reasoning":
		blocks, e = f.reasoning(head.ID, v)
	case "additional_tools":
		role = System
		blocks, e = openaiTools(r, v.Tools, param+".tools")
	case "compaction":
		role, blocks = System, []Block{{Kind: Media, Name: head.Type, unread: v.Encrypted, media: 1}}
	default:
		if !strings.HasSuffix(head.Type, "_call") {
			role = System
		}
		blocks, malformed = []Block{{Kind: Other, Name: head.Type, Text: canonical(raw)}}, nil
	}
	r.add(role, i, 0, blocks...)
	return head, cmp.Or(malformed, e)
}

func (v responsesFields) message(param string) (Role, []Block, *Error) {
	role, textType := openaiRole(v.Role), "input_text"
	switch {
	case role == "":
		return "", nil, unsupported(param, v.Role, "'assistant', 'system', 'developer', and 'user'")
	case v.Content.absent():
		return "", nil, missing(param + ".content")
	case role == Assistant:
		textType = "output_text"
	}
	blocks, e := openaiContent(v.Content, param+".content", textType)
	for i := range blocks {
		blocks[i].unread += v.Phase
	}
	return role, blocks, e
}

func (v responsesFields) result(typ, param string) ([]Block, *Error) {
	if v.Output.absent() {
		return nil, missing(param + ".output")
	}
	parts, e := openaiContent(v.Output, param+".output", "input_text")
	b := Block{Kind: ToolResult, ID: v.CallID, unread: typ}
	b.enclose(parts)
	return []Block{b}, cmp.Or(e, checkCallID(v.CallID, param+".call_id", maxResponsesID))
}

func (f *responses) reasoning(id string, v responsesFields) ([]Block, *Error) {
	if v.Encrypted == "" && !f.stores() {
		return nil, &Error{Status: http.StatusNotFound, Param: "input", Message: fmt.Sprintf("Item with id '%s' not found. "+
			"Items are not persisted when `store` is set to false. Try again with `store` set to true, or remove this item from your input.", id)}
	}
	b := Block{Kind: Thinking, ID: id, signature: v.Encrypted}
	for _, part := range v.Summary {
		b.Text += part.Text
	}
	return []Block{b}, nil
}

func (*responses) checkPairs(r *Request) (e *Error) {
	fault, blamed := pair(r.Blocks)
	if fault == paired {
		return nil
	}
	b, call := blamed[0], "function call"
	if strings.HasPrefix(b.unread, "custom_tool_call") {
		call = "custom tool call"
	}
	switch fault {
	case unanswered:
		e = invalid("No tool output found for %s %s.", call, b.ID)
	case unasked:
		e = invalid("No tool call found for %s output with call_id %s.", call, b.ID)
	default:
		e = invalid("Duplicate item found with call_id %s. Remove duplicate items from your input and try again.", b.ID)
	}
	return e.about("input", "")
}

func (f *responses) checkReasoning(r *Request) *Error {
	for i, b := range r.Blocks {
		if b.Kind == Thinking && (i+1 == len(r.Blocks) || r.Blocks[i+1].Role != Assistant) {
			return invalid("Item '%s' of type 'reasoning' was provided without its required following item.", b.ID).about("input", "")
		}
	}
	return r.bind(func(b Block, v verdict) (bool, *Error) {
		switch {
		case v == forged:
			return false, invalid("The encrypted content %.4s... could not be verified. "+
				"Reason: Encrypted content could not be decrypted or parsed.", b.signature).about("", "invalid_encrypted_content")
		case v != unbound || f.noBinding:
			return true, nil
		}
		f.dropped = append(f.dropped, responsesDrop{"reasoning", b.ID, "removed", "prefix_mismatch"})
		return false, nil
	})
}

// tooLong gives no numbers, because the real error has none.
func (*responses) tooLong(_, _ int) *Error {
	return invalid("Your input exceeds the context window of this model. Please adjust your input and try again.").
		about("input", "context_length_exceeded")
}
