package clients

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/weir/weir/interop/rig"
)

const (
	parts = 100
	// buried is in the middle of the first part's log, where no digest keeps it.
	buried = "the ferry leaves at a quarter past nine"
	// compileError and sunk are in the middle of the flood. Admit keeps only the first.
	compileError = "part7.go:41:2: error: undefined: tideTable"
	sunk         = "the lock keeper is away until spring"
)

func source(part int) string { return fmt.Sprintf("part%d.go", part) }

// limit is a line of a part, which the task changes from 100 to 250.
func limit(part, value int) string { return fmt.Sprintf("const limit%d = %d", part, value) }

// writeProject gives the user a repository in which `sh check.sh NAME` prints a log.
func writeProject(u *rig.User) {
	u.Write("check.sh", `cat "logs/$1"`+"\n")
	random := rand.New(rand.NewPCG(1, 2))
	nouns := strings.Fields("Barge Canal Dock Ferry Gauge Harbour Inlet Jetty Keel Lock Mast Oar Pier Quay Rudder Sluice")
	noun := func() string { return nouns[random.IntN(len(nouns))] }
	for part := 1; part <= parts; part++ {
		code := []string{"package river\n", limit(part, 100) + "\n"}
		var log []string
		for i := range 30 {
			name := fmt.Sprint("measure", noun(), noun(), part*100+i)
			code = append(code, fmt.Sprintf("// %s returns the level at the %s.\nfunc %[1]s(depth, flow int) int {\n\treturn min(depth*%[3]d+flow, limit%d)\n}\n",
				name, strings.ToLower(noun()), random.IntN(90), part))
			for _, tide := range []string{"low", "high"} {
				log = append(log, fmt.Sprintf("--- PASS: Test_%s/at_%s_tide_with_the_gates_open (0.%02ds)", name, tide, random.IntN(100)))
			}
		}
		if part == 1 {
			log[len(log)/2] = buried
		}
		u.Write(source(part), strings.Join(code, "\n"))
		u.Write(fmt.Sprint("logs/", part), strings.Join(log, "\n")+"\nok\n")
	}

	// Digits make it over 10,000 tokens, yet too few bytes for any client to shorten.
	flood := make([]string, 450)
	for i := range flood {
		flood[i] = strings.Trim(fmt.Sprint(random.Perm(20)), "[]")
	}
	flood[200], flood[260] = compileError, sunk
	u.Write("logs/flood", strings.Join(flood, "\n")+"\n")
}
