package wire

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// Sum identifies what a message says, block by block, so that sums concatenate
// as messages merge. It ignores what clients change in a history that they
// resend: cache marks, string or array form, key order, item ids, effort and reasoning.
//
// shape is the same but for the contents of results. Stores hold both, so the
// method is part of the store's format.
func (m Message) Sum() (sum, shape []byte) {
	h := sha256.New()
	for _, b := range m.Blocks {
		if b.Kind == Thinking || b.isSetting() {
			continue
		}
		h.Reset()
		write(h, string(m.Role), string(rune(b.Kind)), b.ID, b.CallID)
		outline := h.Sum(nil)
		b.hash(h)
		sum = h.Sum(sum)
		if b.Kind != Result {
			outline = sum[len(sum)-sha256.Size:]
		}
		shape = append(shape, outline...)
	}
	return sum, shape
}

func (b Block) hash(h hash.Hash) {
	switch {
	case b.Kind == Call:
		write(h, b.Name, canonical([]byte(b.Text)))
	case b.Kind == Text || b.Kind == Result || b.Data != "":
		write(h, b.Text, b.Data)
	default:
		o := parse(b.raw).without("cache_control", "prompt_cache_breakpoint", "status", "thoughtSignature", "internal_chat_message_metadata_passthrough")
		if len(o) > 2 { // else the id is all that it says
			o = o.without("id")
		}
		write(h, canonical(o.bytes()))
	}
	if b.IsError {
		write(h, "error")
	}
	for _, p := range b.Parts {
		p.hash(h)
	}
}

// canonical sorts the keys of JSON, and returns anything else as it is. It may change v.
func canonical(v jsontext.Value) string {
	_ = v.Format(jsontext.ReorderRawObjects(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return string(v)
}

func write(h hash.Hash, fields ...string) {
	for _, f := range fields {
		h.Write(binary.AppendUvarint(nil, uint64(len(f))))
		h.Write(unsafe.Slice(unsafe.StringData(f), len(f))) // a copy would double the cost
	}
}
