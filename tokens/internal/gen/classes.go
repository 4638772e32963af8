package main

import (
	"fmt"
	"slices"
	"unicode"

	"github.com/weir/weir/tokens/internal/table"
)

// buildClasses returns the class table for Unicode 16.0, the version that
// tiktoken's regular expressions know.
func buildClasses() ([]byte, error) {
	if unicode.Version != "15.0.0" {
		return nil, fmt.Errorf("this Go has Unicode %s, not 15.0.0; generate with Go 1.26", unicode.Version)
	}
	all := make([]byte, unicode.MaxRune+1)
	for r := range all {
		all[r] = byte(classify(rune(r)))
	}
	for class, ranges := range addedBy16 {
		for _, span := range ranges {
			for r := span[0]; r <= span[1]; r++ {
				all[r] = byte(class)
			}
		}
	}

	var index, pages []byte
	numbers := map[string]byte{}
	for block := range slices.Chunk(all, table.BlockSize) {
		if _, ok := numbers[string(block)]; !ok {
			numbers[string(block)] = byte(len(numbers))
			pages = append(pages, block...)
		}
		index = append(index, numbers[string(block)])
	}
	if len(numbers) > 256 {
		return nil, fmt.Errorf("%d pages are too many to number in a byte", len(numbers))
	}
	return append(index, pages...), nil
}

func classify(r rune) table.Class {
	switch {
	case unicode.In(r, unicode.Lu, unicode.Lt):
		return table.Upper
	case unicode.IsLower(r):
		return table.Lower
	case unicode.IsLetter(r):
		return table.Caseless
	case unicode.IsMark(r):
		return table.Mark
	case unicode.IsNumber(r):
		return table.Number
	case r == '\r' || r == '\n':
		return table.Newline
	case unicode.IsSpace(r):
		return table.Space
	}
	return table.Symbol
}

// addedBy16 lists the code points whose class differs between Unicode 15.0 and
// 16.0, as inclusive ranges. All were unassigned in 15.0.
var addedBy16 = map[table.Class][][2]rune{
	table.Mark: {
		{0x897, 0x897}, {0x10D69, 0x10D6D}, {0x10EFC, 0x10EFC}, {0x113B8, 0x113C0},
		{0x113C2, 0x113C2}, {0x113C5, 0x113C5}, {0x113C7, 0x113CA}, {0x113CC, 0x113D0},
		{0x113D2, 0x113D2}, {0x113E1, 0x113E2}, {0x11F5A, 0x11F5A}, {0x1611E, 0x1612F},
		{0x1E5EE, 0x1E5EF},
	},
	table.Upper: {
		{0x1C89, 0x1C89}, {0xA7CB, 0xA7CC}, {0xA7DA, 0xA7DA}, {0xA7DC, 0xA7DC},
		{0x10D50, 0x10D65},
	},
	table.Lower: {
		{0x1C8A, 0x1C8A}, {0xA7CD, 0xA7CD}, {0xA7DB, 0xA7DB}, {0x10D70, 0x10D85},
	},
	table.Caseless: {
		{0x105C0, 0x105F3}, {0x10D4A, 0x10D4F}, {0x10D6F, 0x10D6F}, {0x10EC2, 0x10EC4},
		{0x11380, 0x11389}, {0x1138B, 0x1138B}, {0x1138E, 0x1138E}, {0x11390, 0x113B5},
		{0x113B7, 0x113B7}, {0x113D1, 0x113D1}, {0x113D3, 0x113D3}, {0x11BC0, 0x11BE0},
		{0x13460, 0x143FA}, {0x16100, 0x1611D}, {0x16D40, 0x16D6C}, {0x18CFF, 0x18CFF},
		{0x1E5D0, 0x1E5ED}, {0x1E5F0, 0x1E5F0}, {0x2EBF0, 0x2EE5D},
	},
	table.Number: {
		{0x10D40, 0x10D49}, {0x116D0, 0x116E3}, {0x11BF0, 0x11BF9}, {0x16130, 0x16139},
		{0x16D70, 0x16D79}, {0x1CCF0, 0x1CCF9}, {0x1E5F1, 0x1E5FA},
	},
}
