// Package tokens counts o200k_base tokens, exactly as tiktoken does.
package tokens

// Count returns the number of o200k_base tokens in text. Like tiktoken's
// encode_ordinary, it reads special tokens such as <|endoftext|> as plain text.
//
// A byte that is not valid UTF-8 splits the text as a symbol would and is
// encoded as itself, so it makes at most one token. (tiktoken takes no such text.)
//
// Count is safe for concurrent use and takes linear time. Apart from a pooled
// 256 KiB cache, it allocates only for an unbroken run of letters, symbols or
// spaces that is over a hundred tokens long.
func Count(text string) int {
	m := memos.Get().(*memo)
	defer memos.Put(m)
	return m.count(text)
}
