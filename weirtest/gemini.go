package weirtest

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// skipSignature is the documented stand-in for the signature of a call that the
// model didn't make.
const skipSignature = "skip_thought_signature_validator"

// gemini is the face of the generateContent API.
type gemini struct {
	// array is set for a stream without alt=sse, which is one JSON array.
	array bool
}

type geminiRequest struct {
	Contents []geminiContent  `json:"contents"`
	System   geminiContent    `json:"systemInstruction"`
	Tools    []jsontext.Value `json:"tools"`
	// Whole is how countTokens takes tools and a system instruction.
	Whole *geminiRequest `json:"generateContentRequest"`
}

type geminiContent struct {
	Role  string       `json:"role"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text      *string         `json:"text,omitzero"`
	Thought   bool            `json:"thought,omitzero"`
	Signature string          `json:"thoughtSignature,omitzero"`
	Call      *geminiFunction `json:"functionCall,omitzero"`
	Response  *geminiFunction `json:"functionResponse,omitzero"`
	Inline    jsontext.Value  `json:"inlineData,omitzero"`
	File      jsontext.Value  `json:"fileData,omitzero"`
	Rest      jsontext.Value  `json:",embed"` //nolint:staticcheck // it predates the option
}

// A geminiFunction is a call or its response.
type geminiFunction struct {
	ID       string           `json:"id,omitzero"`
	Name     string           `json:"name"`
	Args     jsontext.Value   `json:"args,omitzero"`
	Response jsontext.Value   `json:"response,omitzero"`
	Parts    []jsontext.Value `json:"parts,omitzero"`
}

func (*gemini) rules() rules { return rules{callPrefix: "call_", minCached: 4096, freeWrites: true} }

func (f *gemini) read(hr *http.Request, r *Request) *Error {
	query := hr.URL.Query()
	if cmp.Or(hr.Header.Get("X-Goog-Api-Key"), query.Get("key"), bearer(hr)) == "" {
		return &Error{Status: http.StatusForbidden, Message: "Method doesn't allow unregistered callers (callers without established identity). " +
			"Please use API Key or other form of API consumer identity to call this API."}
	}
	model, method, _ := strings.Cut(r.path[strings.LastIndexByte(r.path, '/')+1:], ":")
	streamed, sse := method == "streamGenerateContent", query.Get("alt") == "sse"
	r.Model, r.Stream, f.array = model, streamed && sse, streamed && !sse

	var body geminiRequest
	if e := geminiDecode(r.Body, &body); e != nil {
		return e
	}
	whole := cmp.Or(body.Whole, &body)
	if e := firstError(r, whole.readTools, whole.readContents); e != nil || r.Counting {
		return e
	}
	for i := range r.Blocks {
		r.Blocks[i].marks = []time.Duration{5 * time.Minute}
	}
	return firstError(r, f.checkTurns, f.checkSignatures)
}

// geminiDecode takes names in snake case too, as the API does.
func geminiDecode(data []byte, v any) *Error {
	if err := decode(data, v, json.MatchCaseInsensitiveNames(true)); err != nil {
		return invalid("Invalid JSON payload received. %v", err)
	}
	return nil
}

func (body *geminiRequest) readTools(r *Request) *Error {
	for _, raw := range body.Tools {
		var tool struct {
			Functions []struct {
				Name string `json:"name"`
			} `json:"functionDeclarations"`
		}
		if e := geminiDecode(raw, &tool); e != nil {
			return e
		}
		for _, function := range tool.Functions {
			r.Tools = append(r.Tools, function.Name)
		}
		r.add(System, -1, -1, Block{Kind: ToolDef, Text: canonical(raw)})
	}
	return nil
}

// readContents joins neighbouring model contents into one turn, because the
// SDKs keep each frame of a stream as a content of its own.
func (body *geminiRequest) readContents(r *Request) *Error {
	if len(body.Contents) == 0 {
		return invalid("* GenerateContentRequest.contents: contents is not specified\n")
	}
	for _, part := range body.System.Parts {
		r.add(System, -1, -1, part.block())
	}
	turn := 0
	for i, c := range body.Contents {
		role := User
		if c.Role == "model" {
			role = Assistant
		}
		if role == User || i == 0 || body.Contents[i-1].Role != "model" {
			turn++
		}
		blocks, e := c.blocks(i)
		if e != nil {
			return e
		}
		r.add(role, i, turn, blocks...)
	}
	return nil
}

// blocks converts the i'th content.
func (c geminiContent) blocks(i int) ([]Block, *Error) {
	if !slices.Contains([]string{"", "user", "model", "function", "tool"}, c.Role) {
		return nil, invalid("Please use a valid role: user, model.")
	}
	if len(c.Parts) == 0 {
		return nil, invalid("* GenerateContentRequest.contents[%d].parts: contents.parts must not be empty.\n", i)
	}
	blocks := make([]Block, len(c.Parts))
	for j, part := range c.Parts {
		b := part.block()
		switch {
		case b.Kind == Other && b.Text == "" && part.Signature == "":
			return nil, invalid("* GenerateContentRequest.contents[%d].parts[%d].data: required oneof field 'data' must have one initialized field\n", i, j)
		case b.Kind == Text && b.Text == "" && c.Role != "model" && len(c.Parts) == 1:
			return nil, invalid("Unable to submit request because it must have a text parameter. Add a text parameter and try again.")
		case b.Kind == ToolResult && b.Name == "":
			return nil, invalid("* GenerateContentRequest.contents[%d].parts[%d].function_response.name: Name cannot be empty.\n", i, j)
		case b.Kind == ToolResult && part.Response.Response.Kind() != '{':
			return nil, invalid("Invalid value at 'contents[%d].parts[%d].function_response.response' (type.googleapis.com/google.protobuf.Struct)", i, j)
		}
		blocks[j] = b
	}
	return blocks, nil
}

func (p geminiPart) block() Block {
	switch {
	case p.Call != nil:
		return Block{Kind: ToolCall, ID: p.Call.ID, Name: p.Call.Name, Text: canonical(p.Call.Args), signature: p.Signature}
	case p.Response != nil:
		response := canonical(p.Response.Response)
		parts := []Block{{Text: leaves(response), unread: response}}
		for _, part := range p.Response.Parts {
			parts = append(parts, mediaBlock("inlineData", part))
		}
		b := Block{Kind: ToolResult, ID: p.Response.ID, Name: p.Response.Name}
		b.enclose(parts)
		return b
	case p.Text != nil && p.Thought:
		return Block{Kind: Thinking, Text: *p.Text}
	case p.Text != nil:
		return Block{Kind: Text, Text: *p.Text}
	case p.Inline != nil:
		return mediaBlock("inlineData", p.Inline)
	case p.File != nil:
		return mediaBlock("fileData", p.File)
	}
	return Block{Kind: Other, Text: canonical(p.Rest)}
}

// leaves returns the scalar values in a JSON document, one to a line, so that
// {"output":"text"} reads as a result does in the other dialects.
func leaves(document string) string {
	var values []string
	dec := jsontext.NewDecoder(strings.NewReader(document), jsontext.AllowDuplicateNames(true))
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return strings.Join(values, "\n")
		}
		container, read := dec.StackIndex(dec.StackDepth())
		if isKey := container == '{' && read%2 == 1; !isKey && !strings.ContainsRune("{}[]", rune(token.Kind())) {
			values = append(values, token.String())
		}
	}
}

// checkTurns pairs calls and responses by count, since their ids are optional.
func (*gemini) checkTurns(r *Request) *Error {
	all, open := turns(r.Blocks), 0
	for i, turn := range all {
		calls, results := len(only(turn, ToolCall)), len(only(turn, ToolResult))
		switch {
		case calls > 0 && (i == 0 || turn[0].Role != Assistant):
			return invalid("Please ensure that function call turn comes immediately after a user turn or after a function response turn.")
		case results > 0 && open == 0:
			return invalid("Please ensure that function response turn comes immediately after a function call turn.")
		case results != open:
			return invalid("Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.")
		case i == len(all)-1 && turn[0].Role != User:
			return invalid("Please ensure that multiturn requests end with a user role or a function response.")
		}
		open = calls
	}
	return nil
}

func (*gemini) checkSignatures(r *Request) *Error {
	// The Go SDK holds a signature as bytes, and so encodes the stand-in too.
	skips := []string{skipSignature, base64.StdEncoding.EncodeToString([]byte(skipSignature))}
	for _, step := range openSteps(r.Blocks) {
		for i, call := range only(step, ToolCall) {
			switch {
			case call.signature == "" && i == 0:
				return invalid("Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly. "+
					"Additional data, function call `default_api:%s` , position %d.", call.Name, call.message+1)
			case call.signature != "" && !genuine(call.signature) && !slices.Contains(skips, call.signature):
				return invalid("Corrupted thought signature.")
			}
		}
	}
	return nil
}

func (*gemini) tooLong(tokens, window int) *Error {
	return invalid("The input token count (%d) exceeds the maximum number of tokens allowed (%d).", tokens, window)
}
