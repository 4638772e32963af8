package tokens

import (
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkCode counts megabytes of Go's own source: far more than a memo holds.
func BenchmarkCode(b *testing.B) {
	paths, err := filepath.Glob(filepath.Join(build.Default.GOROOT, "src", "runtime", "*.go"))
	if err != nil || len(paths) == 0 {
		b.Skip("Go's source is not installed")
	}
	var text []byte
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		text = append(text, data...)
	}
	benchmark(b, string(text))
}

// BenchmarkRun shows that time is linear: both sizes should have the same MB/s.
func BenchmarkRun(b *testing.B) {
	for _, char := range []string{"a", "A", " ", "\n", "-", "0", "한", "😀"} {
		for _, mb := range []int{1, 10} {
			b.Run(fmt.Sprintf("%q/%dMB", char, mb), func(b *testing.B) {
				benchmark(b, strings.Repeat(char, mb*1e6/len(char)))
			})
		}
	}
}

func benchmark(b *testing.B, text string) {
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		Count(text)
	}
}
