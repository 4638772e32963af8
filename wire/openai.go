package wire

import (
	"cmp"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
)

// openAI is what Responses and Chat Completions share.
type openAI struct{}

type function struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitempty"`
	Schema      jsontext.Value `json:"parameters"`
}

func (openAI) decodePart(o object) Block {
	switch o.str("type") {
	case "text", "input_text", "output_text":
		return Block{Text: o.str("text")}
	case "refusal":
		return Block{Text: o.str("refusal")}
	case "input_image", "image_url":
		return dataURL(cmp.Or(o.str("image_url"), o.obj("image_url").str("url")))
	case "input_file", "file":
		return dataURL(cmp.Or(o.str("file_data"), o.obj("file").str("file_data")))
	case "input_audio":
		return Block{Kind: Media}
	}
	return Block{Kind: Other, Name: o.str("type")}
}

func (openAI) usage(o object, u *Usage) {
	if o = append(o.obj("usage"), o.obj("response").obj("usage")...); o == nil {
		return
	}
	details := append(o.obj("input_tokens_details"), o.obj("prompt_tokens_details")...)
	*u = Usage{
		Input:      max(o.num("input_tokens"), o.num("prompt_tokens")),
		CacheRead:  details.num("cached_tokens"),
		CacheWrite: details.num("cache_write_tokens"),
		LongWrite:  details.obj("cache_write_tokens_details").num("ttl_12h_tokens"),
		Output:     max(o.num("output_tokens"), o.num("completion_tokens")),
	}
}

func (openAI) failure(status int, text string) any {
	type detail struct {
		Message string  `json:"message"`
		Type    string  `json:"type"`
		Param   *string `json:"param"`
		Code    *string `json:"code"`
	}
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return struct {
		Error detail `json:"error"`
	}{detail{Message: text, Type: kind}}
}
