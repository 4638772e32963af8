// Package tokens counts o200k_base tokens.
package tokens

// Count returns the number of o200k_base tokens in text.
// It is safe for concurrent use.
func Count(text string) int { return referenceCount(text) }
