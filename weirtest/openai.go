package weirtest

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

const openaiLifetime = 30 * time.Minute

// openai is what the Responses and Chat faces share.
type openai struct{}

// openaiRequest holds the fields that both APIs have.
type openaiRequest struct {
	Model        string           `json:"model"`
	Stream       bool             `json:"stream"`
	Tools        []jsontext.Value `json:"tools"`
	CacheKey     string           `json:"prompt_cache_key"`
	CacheOptions struct {
		Mode string `json:"mode"`
	} `json:"prompt_cache_options"`
}

type openaiFailure struct {
	Error openaiError `json:"error"`
}

type openaiError struct {
	Message string  `json:"message"`
	Type    string  `json:"type"`
	Param   *string `json:"param"`
	Code    *string `json:"code"`
}

type openaiInputDetails struct {
	CacheRead  int `json:"cached_tokens"`
	CacheWrite int `json:"cache_write_tokens"`
}

type openaiOutputDetails struct {
	Reasoning int `json:"reasoning_tokens"`
}

func (openai) rules() rules { return rules{callPrefix: "call_", minCached: 1024} }

// open checks the key, decodes r's body into body, of which common is a part,
// and reads the tools.
func (openai) open(hr *http.Request, r *Request, body any, common *openaiRequest) *Error {
	if cmp.Or(bearer(hr), hr.Header.Get("Api-Key")) == "" {
		return &Error{Status: http.StatusUnauthorized, Message: "You didn't provide an API key. " +
			"You need to provide your API key in an Authorization header using Bearer auth (i.e. Authorization: Bearer YOUR_KEY)."}
	}
	if e := openaiDecode(r.Body, body, ""); e != nil {
		return e
	}
	if common.Model == "" {
		return missing("model")
	}
	r.Model, r.Stream, r.cacheKey = common.Model, common.Stream, common.CacheKey
	blocks, e := openaiTools(r, common.Tools, "tools")
	r.add(System, -1, -1, blocks...)
	return e
}

// markEnd places the implicit cache breakpoint.
func (body *openaiRequest) markEnd(r *Request) *Error {
	if n := len(r.Blocks); n > 0 && body.CacheOptions.Mode != "explicit" {
		r.Blocks[n-1].marks = []time.Duration{openaiLifetime}
	}
	return nil
}

func openaiDecode(data []byte, v any, param string) *Error {
	err := decode(data, v)
	if err == nil {
		return nil
	}
	if at, ok := misfit(err); ok {
		param = strings.TrimPrefix(param+at, ".")
		return invalid("Invalid type for '%s'.", param).about(param, "invalid_type")
	}
	return invalid("We could not parse the JSON body of your request. (%v)", err)
}

// about sets the fields that only OpenAI's errors have.
func (e *Error) about(param, code string) *Error {
	e.Param, e.Code = param, code
	return e
}

func missing(param string) *Error {
	return invalid("Missing required parameter: '%s'.", param).about(param, "missing_required_parameter")
}

func unsupported(param, value, supported string) *Error {
	return invalid("Invalid value: '%s'. Supported values are: %s.", value, supported).about(param, "invalid_value")
}

func checkCallID(id, param string, limit int) *Error {
	switch {
	case id == "":
		return missing(param)
	case len(id) > limit:
		return invalid("Invalid '%s': string too long. Expected a string with maximum length %d, but got a string with length %d instead.",
			param, limit, len(id)).about(param, "string_above_max_length")
	}
	return nil
}

// openaiRole maps a message's role, or returns "".
func openaiRole(role string) Role {
	switch role {
	case "system", "developer":
		return System
	case "user", "assistant":
		return Role(role)
	}
	return ""
}

// openaiTool covers Responses' flat tools and namespaces, and Chat's nested tools.
type openaiTool struct {
	Type     string       `json:"type"`
	Name     string       `json:"name"`
	Function *openaiTool  `json:"function"`
	Custom   *openaiTool  `json:"custom"`
	Tools    []openaiTool `json:"tools"`
}

func (t *openaiTool) name() string {
	return cmp.Or(cmp.Or(t.Function, t.Custom, t).Name, t.Type)
}

// openaiTools converts tool definitions and adds their names to r.
func openaiTools(r *Request, tools []jsontext.Value, param string) ([]Block, *Error) {
	return content{parts: tools}.blocks(func(i int, raw jsontext.Value) (Block, *Error) {
		var tool openaiTool
		if e := openaiDecode(raw, &tool, fmt.Sprintf("%s[%d]", param, i)); e != nil {
			return Block{}, e
		}
		if len(tool.Tools) == 0 {
			r.Tools = append(r.Tools, tool.name())
		}
		for _, member := range tool.Tools {
			r.Tools = append(r.Tools, member.name())
		}
		return Block{Kind: ToolDef, Name: tool.name(), Text: canonical(raw)}, nil
	})
}

// openaiContent converts a message's or a result's content, in which the parts
// of text must be of type textType.
func openaiContent(c content, param, textType string) ([]Block, *Error) {
	return c.blocks(func(i int, raw jsontext.Value) (Block, *Error) {
		param := fmt.Sprintf("%s[%d]", param, i)
		var part struct {
			Type string         `json:"type"`
			Text string         `json:"text"`
			Mark *struct{}      `json:"prompt_cache_breakpoint"`
			Rest jsontext.Value `json:",embed"` //nolint:staticcheck // it predates the option
		}
		if e := openaiDecode(raw, &part, param); e != nil {
			return Block{}, e
		}
		var b Block
		switch part.Type {
		case "":
			return b, missing(param + ".type")
		case textType:
			b = Block{Kind: Text, Text: part.Text}
		case "text", "input_text", "output_text":
			return b, unsupported(param, part.Type, "'"+textType+"'")
		case "image_url", "input_image", "file", "input_file", "input_audio":
			b = mediaBlock(part.Type, part.Rest)
		default:
			b = Block{Kind: Other, Name: part.Type, Text: part.Text + canonical(part.Rest)}
		}
		if part.Mark != nil {
			b.marks = []time.Duration{openaiLifetime}
		}
		return b, nil
	})
}

func (openai) counted(tokens int) any {
	return struct {
		Object string `json:"object"`
		Tokens int    `json:"input_tokens"`
	}{"response.input_tokens", tokens}
}

func (openai) failure(e *Error) any { return openaiFailure{e.openai()} }

func (e *Error) openai() openaiError {
	typ, code := e.blame("invalid_request_error", "server_error"), e.Code
	if e.Status == http.StatusTooManyRequests && e.Type == "" {
		typ, code = "requests", cmp.Or(code, "rate_limit_exceeded")
	}
	return openaiError{e.message(), cmp.Or(e.Type, typ), nullable(e.Param), nullable(code)}
}

func nullable(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
