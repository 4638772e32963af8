package weirtest

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
)

// A digest is a hash in hexadecimal. Signatures are made of digests, and so are
// also base64 that survives the SDKs' decoding and encoding in either alphabet.
type digest string

const digestLen = 16

func hash(fields ...string) digest {
	h := sha256.New()
	for _, field := range fields {
		h.Write(binary.AppendUvarint(nil, uint64(len(field))))
		_, _ = io.WriteString(h, field) // a hash never fails
	}
	return digest(hex.EncodeToString(h.Sum(nil)[:digestLen/2]))
}

// digest identifies b's content, whatever its place and its cache marks.
func (b *Block) digest() digest {
	if b.id == "" {
		b.id = hash(string(b.Role), string(b.Kind), b.ID, b.Name, b.Text, b.unread, b.signature)
	}
	return b.id
}

// A binding is the place in a conversation that thinking belongs to.
type binding struct {
	prefix   digest // of every earlier block but thinking
	previous string // the signature of the last thinking, if any
}

// sign returns the signature of thinking that shows text at this place: the
// digests of the prefix, the previous thinking and the text, then of all three.
func (at binding) sign(text string) string {
	claims := string(hash(string(at.prefix)) + hash(at.previous) + hash(text))
	return claims + string(hash(claims))
}

// genuine reports whether sign made signature.
func genuine(signature string) bool {
	return len(signature) == 4*digestLen && signature[3*digestLen:] == string(hash(signature[:3*digestLen]))
}

// A verdict is what a signature says of the thinking that carries it.
type verdict int

const (
	valid   verdict = iota
	forged          // not a signature of ours
	edited          // the thinking itself changed
	unbound         // its prefix changed
	gapped          // thinking before it, but not all of that, was removed or put back
)

func (at binding) verify(b Block) verdict {
	want := at.sign(b.signed)
	differs := func(i int) bool {
		return b.signature[i*digestLen:(i+1)*digestLen] != want[i*digestLen:(i+1)*digestLen]
	}
	switch {
	case !genuine(b.signature):
		return forged
	case differs(2):
		return edited
	case differs(0):
		return unbound
	case differs(1) && at.previous != "":
		return gapped
	}
	return valid
}

// bind verifies r's signed thinking and finds the place of the reply's. For
// thinking that is not valid, judge decides whether to keep it, drop it or
// refuse the request.
func (r *Request) bind(judge func(Block, verdict) (keep bool, e *Error)) *Error {
	kept := make([]Block, 0, len(r.Blocks))
	for _, b := range r.Blocks {
		if b.Kind != Thinking {
			r.binding.prefix = hash(string(r.binding.prefix), string(b.digest()))
		} else if b.signature != "" {
			if v := r.binding.verify(b); v != valid {
				keep, e := judge(b, v)
				if e != nil {
					return e
				}
				if !keep {
					r.Dropped++
					continue
				}
			}
			r.binding.previous = b.signature
		}
		kept = append(kept, b)
	}
	r.Blocks = kept
	return nil
}
