package view

import (
	"fmt"
	"strings"

	"github.com/weir/weir/tokens"
)

// The largest results that go whole. A client believes that a file it was asked
// to read has been seen, so a file gets more.
const (
	wholeResult = 10_000
	wholeFile   = 25_000
)

// ResultFile names the file that holds the kth result of a step, from 1.
func ResultFile(step, k int) string { return fmt.Sprintf("step-%d-result-%d.txt", step, k) }

func resultLimit(room int) int { return min(wholeResult, max(room/3, 300)) }

// MayAdmit reports whether a turn of this size could hold an oversized result.
func MayAdmit(size, room int) bool { return size > resultLimit(room) }

// Admit returns, by position from 1, the excerpts that stand in for the step's
// oversized results. room is what the ceiling leaves for history. The caller
// must store each whole result where the way back leads before sending its excerpt.
func Admit(s Step, room int, way WayBack) map[int]string {
	excerpts := map[int]string{}
	k, total := 0, 0
	for _, result := range s.Results() {
		total += len(result.Text) / 4
	}
	for call, result := range s.Results() {
		k++
		limit := resultLimit(room)
		if total > room { // no cut can hide the last step
			limit = min(limit, max(room/16, 300))
		}
		if len(result.Text) <= limit { // a token is at least a byte
			continue
		}
		if a := ActOf(call); a.Reads != nil && (total <= room || len(result.Text)/4 == total) || a.AsksUser || a.LoadsSkill {
			limit = min(wholeFile, max(room/2, 300))
		}
		if n := tokens.Count(result.Text); n > limit {
			where := way.to(ResultFile(s.N, k), fmt.Sprintf("%d.%d", s.N, k))
			excerpts[k] = excerpt(result.Text, n, min(limit/3, 3000), where)
		}
	}
	return excerpts
}

// excerpt keeps the head, the tail and the lines that look like failures.
// Whatever the client wrapped the output in is in the first two.
func excerpt(text string, size, budget int, where string) string {
	text, reminders := cutReminders(text)
	all := pieces(text)
	kept := make([]bool, len(all))
	spent := 0
	keep := func(i, upTo int) bool {
		if i < 0 || i >= len(all) || spent >= upTo {
			return false
		}
		if !kept[i] {
			kept[i] = true
			spent += tokens.Count(all[i].text)
		}
		return true
	}
	for i := 0; i < len(all) && spent < budget/4; i++ {
		keep(i, budget)
	}
	for i, upTo := len(all)-1, spent+budget/4; i >= 0 && spent < upTo; i-- {
		keep(i, upTo)
	}
	for _, i := range alarming(all) {
		if !keep(i, budget) {
			break
		}
		keep(i+1, budget)
		keep(i+2, budget*3/4)
	}

	var b strings.Builder
	for i, p := range all {
		if !kept[i] {
			continue
		}
		if i > 0 && !kept[i-1] {
			if !strings.HasSuffix(b.String(), "\n") {
				b.WriteByte('\n')
			}
			fmt.Fprintf(&b, "[… on to line %d …]\n", p.line)
		}
		b.WriteString(p.text)
	}
	notice := prompt("admitted", struct {
		Shown, Tokens, Lines int
		Where                string
	}{spent, size, strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1, where})
	return strings.TrimSuffix(b.String(), "\n") + "\n" + notice + strings.Join(append([]string{""}, reminders...), "\n")
}
