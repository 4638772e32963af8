package weirtest

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const maxBody = 128 << 20

// readBody returns the request's body, decompressed.
func readBody(hr *http.Request) ([]byte, *Error) {
	tooLarge := &Error{Status: http.StatusRequestEntityTooLarge, Message: "Request exceeds the maximum allowed number of bytes."}
	if hr.ContentLength > maxBody {
		return nil, tooLarge
	}
	body, err := decompress(hr.Body, hr.Header.Get("Content-Encoding"))
	var data []byte
	if err == nil {
		defer body.Close()
		data, err = io.ReadAll(io.LimitReader(body, maxBody+1))
	}
	switch {
	case err != nil:
		return nil, invalid("The request body could not be read: %v", err)
	case len(data) > maxBody:
		return nil, tooLarge
	}
	return data, nil
}

func decompress(body io.Reader, encoding string) (io.ReadCloser, error) {
	switch strings.ToLower(encoding) {
	case "", "identity":
		return io.NopCloser(body), nil
	case "gzip":
		return gzip.NewReader(body)
	case "zstd":
		decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, errors.New("unsupported Content-Encoding " + encoding)
}

// decode parses JSON as the real APIs do: the last of two equal names wins, and
// invalid UTF-8 or half a surrogate pair is an error.
func decode(data []byte, v any, opts ...json.Options) error {
	return json.Unmarshal(data, v, append(opts, jsontext.AllowDuplicateNames(true))...)
}

// misfit reports whether err is about valid JSON of the wrong type, and where,
// as a path such as ".messages.0.role".
func misfit(err error) (path string, ok bool) {
	if _, syntax := errors.AsType[*jsontext.SyntacticError](err); syntax {
		return "", false
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return "", false
	}
	return strings.ReplaceAll(string(semantic.JSONPointer), "/", "."), true
}

// canonical returns valid JSON without spacing, with sorted keys and the fewest
// escapes, so that equal values are equal strings.
func canonical(v jsontext.Value) string {
	sorted, err := jsontext.AppendFormat(nil, v, jsontext.ReorderRawObjects(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return string(v)
	}
	return string(sorted)
}

// content is a list of parts, or a string that stands for one part of text.
// Both are nil if it was null or absent.
type content struct {
	text  *string
	parts []jsontext.Value
}

func (c *content) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '"' {
		return json.UnmarshalDecode(dec, &c.text)
	}
	return json.UnmarshalDecode(dec, &c.parts)
}

func (c content) absent() bool { return c.text == nil && c.parts == nil }

// blocks converts each part with convert. An empty string gives no block.
func (c content) blocks(convert func(i int, part jsontext.Value) (Block, *Error)) ([]Block, *Error) {
	if c.text != nil && *c.text != "" {
		return []Block{{Kind: Text, Text: *c.text}}, nil
	}
	blocks := make([]Block, len(c.parts))
	for i, part := range c.parts {
		var e *Error
		if blocks[i], e = convert(i, part); e != nil {
			return nil, e
		}
	}
	return blocks, nil
}

// mediaBlock stands for data that the model reads but that is not text.
func mediaBlock(typ string, data jsontext.Value) Block {
	return Block{Kind: Media, Name: typ, unread: canonical(data), media: 1}
}

// isName reports whether s matches ^[a-zA-Z0-9_-]+$.
func isName(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '_' && c != '-'
	})
}

func bearer(hr *http.Request) string {
	return strings.TrimSpace(strings.TrimPrefix(hr.Header.Get("Authorization"), "Bearer"))
}

// firstError runs steps on r in order, until one fails.
func firstError(r *Request, steps ...func(*Request) *Error) *Error {
	for _, step := range steps {
		if e := step(r); e != nil {
			return e
		}
	}
	return nil
}
