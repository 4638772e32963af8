// Package report summarises samples and prints them as Markdown tables.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Header starts a table.
func Header(columns ...string) {
	Row(columns...)
	fmt.Println("|---" + strings.Repeat("|--:", len(columns)-1) + "|")
}

// Row prints one line of a table.
func Row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// Percentile returns the sample that p percent of the others lie below, or
// zero if there is none.
func Percentile[T cmp.Ordered](samples []T, p int) (at T) {
	if len(samples) == 0 {
		return at
	}
	return slices.Sorted(slices.Values(samples))[min(len(samples)*p/100, len(samples)-1)]
}

// Median returns the middle sample.
func Median[T cmp.Ordered](samples []T) T { return Percentile(samples, 50) }
