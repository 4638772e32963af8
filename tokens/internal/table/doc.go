// Package table holds o200k_base's vocabulary and character classes. Both are
// embedded and read in place, so they cost nothing at start, and only the pages
// in use become resident.
//
// The vocabulary is OpenAI's, as distributed under the MIT licence in
// github.com/pkoukk/tiktoken-go-loader (Copyright (c) 2023 ImmortalFog).
package table

//go:generate go run ../gen
