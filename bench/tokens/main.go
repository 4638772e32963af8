// Tokens is Weir's half of compare.py. For each line of standard input, it counts
// the file at that path and prints the total and the seconds that counting took.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"runtime"
	"time"

	"github.com/weir/weir/tokens"
)

func main() {
	paths := bufio.NewScanner(os.Stdin)
	for paths.Scan() {
		data, err := os.ReadFile(paths.Text())
		if err != nil {
			log.Fatal(err)
		}
		text := string(data)
		// Two collections empty the pooled cache, so that every count starts cold.
		runtime.GC()
		runtime.GC()
		start := time.Now()
		total := tokens.Count(text)
		fmt.Println(total, time.Since(start).Seconds())
	}
	if err := paths.Err(); err != nil {
		log.Fatal(err)
	}
}
