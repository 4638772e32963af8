package files

import (
	"bytes"
	"errors"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/weir/weir/internal/textfile"
)

// A document is a file's text, and how it was saved.
type document struct {
	// text keeps its line endings, and any bytes that are not UTF-8.
	text string
	bom  string
}

const bomUTF8, bomLittle, bomBig = "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"

var errBinary = errors.New("is not text; use the shell")

func decode(data []byte) (doc document, err error) {
	for _, bom := range []string{bomUTF8, bomLittle, bomBig} {
		if bytes.HasPrefix(data, []byte(bom)) {
			doc.bom = bom
		}
	}
	if doc.text = string(data[len(doc.bom):]); doc.bom == bomLittle || doc.bom == bomBig {
		text, err := textfile.Decode(data)
		if doc.text = string(text); err != nil || !bytes.Equal(doc.encode(doc.text), data) { // an edit would damage it
			return document{}, errBinary
		}
	}
	if strings.IndexByte(doc.text, 0) >= 0 {
		return document{}, errBinary
	}
	return doc, nil
}

// encode returns text as the document would be saved with it.
func (d document) encode(text string) []byte {
	if order, wide := map[string]unicode.Endianness{bomLittle: unicode.LittleEndian, bomBig: unicode.BigEndian}[d.bom]; wide {
		text, _ = unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text) // every character has a form
	}
	return []byte(d.bom + text)
}

// conform gives the model's text the line ending that most of the document has.
func (d document) conform(text string) string {
	if strings.Count(d.text, "\r\n")*2 <= strings.Count(d.text, "\n") {
		return text
	}
	return strings.ReplaceAll(unix(text), "\n", "\r\n")
}

func unix(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// replace puts text in place of old, whatever line endings either has there,
// and returns the lines at which old began.
func (d document) replace(old, text string) (changed string, lines []int) {
	old, text = unix(old), d.conform(text)
	var b strings.Builder
	rest, line := d.text, 1
	// take removes from rest what reads as part.
	take := func(part string) (taken string) {
		n := 0
		for range len(part) {
			if n++; rest[n-1] == '\r' && strings.HasPrefix(rest[n:], "\n") {
				n++
			}
		}
		taken, rest, line = rest[:n], rest[n:], line+strings.Count(part, "\n")
		return taken
	}
	between := strings.Split(unix(d.text), old)
	for _, part := range between[:len(between)-1] {
		b.WriteString(take(part) + text)
		lines = append(lines, line)
		take(old)
	}
	return b.String() + rest, lines
}
