package term

import (
	"fmt"
	"slices"
	"strings"
)

// Chart draws a series as solid bars in front of another, lighter one, which
// may be nil. Each column shows the largest value that falls in it.
func (s Style) Chart(front, back []int, columns, rows int) string {
	n := max(len(front), len(back))
	top := max(1, slices.Max(slices.Concat(front, back, []int{0})))
	columns = min(columns, n)
	height := func(series []int, column int) int { // in eighths of a row
		from, to := min(column*n/columns, len(series)), min((column+1)*n/columns, len(series))
		return (slices.Max(append([]int{0}, series[from:to]...))*rows*8 + top - 1) / top
	}
	var b strings.Builder
	for row := rows - 1; row >= 0; row-- {
		label := ""
		if row == rows-1 || row == rows/2-1 {
			label = Tokens(top * (row + 1) / rows)
		}
		fmt.Fprintf(&b, "%6s │", label)
		var line strings.Builder
		for column := range columns {
			solid, light := height(front, column)-row*8, height(back, column)-row*8
			switch {
			case solid >= 4 || solid > 0 && (light < 8 || row == 0):
				line.WriteString(s.In(Cyan, string([]rune("▁▂▃▄▅▆▇█")[min(solid, 8)-1])))
			case light >= 4:
				line.WriteString(s.In(Dim, "░"))
			default:
				line.WriteByte(' ')
			}
		}
		b.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	fmt.Fprintf(&b, "%6s └%s\n%8s1 %*s\n", "0", strings.Repeat("─", columns), "", max(columns-2, 0), "request "+Number(n))
	return b.String()
}
