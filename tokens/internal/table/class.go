package table

import _ "embed" // for classes.bin

// A Class is a set of the kinds of character that o200k_base tells apart.
type Class uint8

// Every code point is of exactly one kind.
const (
	Upper    Class = 1 << iota // Lu, Lt
	Lower                      // Ll
	Caseless                   // Lm, Lo
	Mark                       // M
	Number                     // N
	Newline                    // CR, LF
	Space                      // the rest of White_Space
	Symbol                     // all else, unassigned code points included
)

// The class table has one byte for each block of BlockSize code points, which
// numbers that block's page, and then the pages, with one Class for each code
// point. Equal blocks share a page. Page 0 holds ASCII.
const (
	BlockSize = 256
	Blocks    = 0x110000 / BlockSize
)

//go:embed classes.bin
var classes string

// ClassOf returns the kind of the code point r.
func ClassOf(r rune) Class {
	page := uint(classes[uint(r)/BlockSize])
	return Class(classes[Blocks+page*BlockSize+uint(r)%BlockSize])
}

// ClassOfASCII is ClassOf with one load fewer.
func ClassOfASCII(b byte) Class { return Class(classes[Blocks+int(b)]) }
