package wire

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// decodeContent reads content that is a string or an array of parts.
func decodeContent(raw []byte, part func(object) Block) (blocks []Block) {
	if isString(raw) {
		if text := unquote(raw); text != "" {
			return []Block{{Text: text}}
		}
	}
	for _, element := range elements(raw) {
		b := part(parse(element))
		b.raw = element
		blocks = append(blocks, b)
	}
	return blocks
}

// encodeContent writes blocks as parts, untouched ones as they came.
func encodeContent(blocks []Block, part func(Block) []byte) []byte {
	parts := make([][]byte, len(blocks))
	for i, b := range blocks {
		if parts[i] = b.raw; b.raw == nil || b.edited {
			parts[i] = part(b)
		}
	}
	return array(parts)
}

// decodeResult folds a tool's output into one block.
func decodeResult(callID string, content []byte, part func(object) Block) Block {
	b := Block{Kind: Result, CallID: callID}
	var texts []string
	for _, p := range decodeContent(content, part) {
		if p.Kind == Text {
			texts = append(texts, p.Text)
		} else {
			b.Parts = append(b.Parts, p)
		}
	}
	b.Text = strings.Join(texts, "\n")
	return b
}

// encodeResult writes a tool's output in the form that it had: a string, or
// parts. A cache mark on the old text moves to the new.
func encodeResult(b Block, old []byte, part func(Block) []byte) []byte {
	if len(b.Parts) == 0 && (old == nil || isString(old)) {
		return marshal(b.Text)
	}
	blocks := b.Parts
	if b.Text != "" {
		text := Block{Text: b.Text}
		for _, element := range elements(old) {
			if parse(element).get("text") != nil {
				text.Mark = max(text.Mark, Marks(element).Longest)
			}
		}
		blocks = append([]Block{text}, blocks...)
	}
	return encodeContent(blocks, part)
}

type textPart struct {
	Type string         `json:"type"`
	Text string         `json:"text"`
	Mark jsontext.Value `json:"cache_control,omitzero"`
}

// dataURL reads OpenAI's inline media; any other URL leaves the block opaque.
func dataURL(url string) Block {
	b := Block{Kind: Media}
	if rest, ok := strings.CutPrefix(url, "data:"); ok {
		b.MIME, b.Data, _ = strings.Cut(rest, ";base64,")
	}
	return b
}

func (b Block) url() string { return "data:" + b.MIME + ";base64," + b.Data }

// base returns the message's members, or a start for a new one.
func (m Message) base(role string) object {
	if m.raw != nil {
		return parse(m.raw)
	}
	return object{{"role", marshal(role)}}
}
