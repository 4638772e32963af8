// Package tokens counts o200k_base tokens, exactly as tiktoken does.
package tokens

// Count returns the number of o200k_base tokens in text. Like tiktoken's
// encode_ordinary, it reads special tokens such as <|endoftext|> as plain text.
//
// A byte that is not valid UTF-8 splits the text as a symbol would and is
// encoded as itself, so it makes at most one token. (tiktoken takes no such text.)
//
// Count is safe for concurrent use and takes linear time. It allocates only for
// an unbroken run of letters, symbols or spaces that is over 128 tokens long.
func Count(text string) int {
	total := 0
	for text != "" {
		end := pieceEnd(text)
		total += countPiece(text[:end])
		text = text[end:]
	}
	return total
}
