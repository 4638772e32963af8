// Package clients runs real coding agents under `weir wrap`.
package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/interop/rig"
	"github.com/weir/weir/weirtest"
)

func TestMain(m *testing.M) { rig.Main(m, rig.Offline...) }

const order = "Raise every limit to 250, and never touch the logs."

// An agent is how one client is started, and how a model calls its tools.
type agent struct {
	// command takes the prompt as one more argument. It approves edits in the
	// project and the project's script, and nothing that would open the store.
	command []string
	env     []string
	// files are its settings, by their path from the home folder.
	files map[string]string

	read   func(path string, from, lines int) weirtest.Call
	edit   func(path, old, text string) weirtest.Call
	shell  func(command string) weirtest.Call
	search func(dir, pattern string) weirtest.Call
	mcp    func(tool string, in mcpInput) weirtest.Call
}

// A task is an agent at work on the project.
type task struct {
	agent
	*rig.Model
	t    *testing.T
	user *rig.User
	// done counts the parts that have been edited.
	done int
}

func newTask(t *testing.T, a agent) *task {
	bin := filepath.Dir(rig.Installed(t, "clients", "node_modules/.bin/"+a.command[0]))
	u := rig.NewUser(t)
	u.Env = slices.Concat(u.Env, a.env, []string{"PATH=" + bin + ":" + os.Getenv("PATH")})
	writeProject(u)
	for name, text := range a.files {
		u.Write("../"+name, text)
	}
	rig.Must(t, u.Command("git", "init", "-q").Run())
	return &task{agent: a, Model: rig.NewModel(t), t: t, user: u}
}

// wrap starts the agent with Weir's flags and its own last arguments.
func (k *task) wrap(flags []string, args ...string) {
	k.t.Helper()
	k.Start(k.user.Weir(slices.Concat([]string{"wrap", "--upstream", k.URL}, flags, k.command, args)...))
}

// work does the next part in four calls, two of them parallel.
func (k *task) work() {
	k.t.Helper()
	if k.done++; k.done > parts {
		k.t.Fatalf("the project is finished after only %d cuts", k.Cuts)
	}
	path, cuts := filepath.Join(k.user.Project, source(k.done)), k.Cuts
	rig.Want(k.t, k.Use(k.read(path, 1, 200), k.shell(fmt.Sprint("sh check.sh ", k.done))), limit(k.done, 100), "--- PASS")
	k.Use(k.edit(path, limit(k.done, 100), limit(k.done, 250)))
	rig.Want(k.t, k.Use(k.search(k.user.Project, fmt.Sprintf("const limit%d =", k.done))), limit(k.done, 250))
	rig.Want(k.t, k.Request.Text(), order)
	if k.Cuts > cuts {
		k.wantWorkingSet()
	}
}

// wantWorkingSet requires recent edits to be there, applied to the text that was read.
func (k *task) wantWorkingSet() {
	k.t.Helper()
	set := rig.Find(k.t, k.Digest, `(?s)## Working set(.*?)\n## `)
	rig.Find(k.t, set, `(const limit\d+ = 250)\n\n// measure`)
	for part := 1; part < k.done; part++ {
		if strings.Contains(set, limit(part, 100)) {
			k.t.Errorf("the working set has %s from before its edit:\n%s", source(part), set)
		}
	}
}

func (k *task) workUntil(cuts int) {
	k.t.Helper()
	for k.Cuts < cuts {
		k.work()
	}
}

// wantHidden requires that the model can't see text.
func (k *task) wantHidden(text string) {
	k.t.Helper()
	if strings.Contains(k.Request.Text(), text) {
		k.t.Fatalf("%q is in view, so reading it back would show nothing", text)
	}
}

// flood runs a command whose output is admitted, and returns where the whole is.
func (k *task) flood() (excerpt, where string) {
	k.t.Helper()
	excerpt = k.Use(k.shell("sh check.sh flood"))
	rig.Want(k.t, excerpt, compileError)
	k.wantHidden(sunk)
	return excerpt, rig.Find(k.t, excerpt, `\[Weir kept .* lines are in ([^\]]*)\]`)
}

// readBack has the agent's own tools fetch an admitted result, and a step that
// was cut, from the paths that Weir gave the model.
func (k *task) readBack() {
	k.t.Helper()
	_, path := k.flood()
	rig.Want(k.t, k.Use(k.read(path, 250, 40)), sunk)

	k.wantHidden(buried)
	dir := rig.Find(k.t, k.Digest, `saved whole in (\S+),`)
	newest := filepath.Join(dir, rig.Find(k.t, k.Digest, `the newest is (\S+\.txt)`))
	var line, step int
	_, err := fmt.Sscanf(rig.Find(k.t, k.Use(k.read(newest, 1, 10)), `(?s).*(line \d+: step \d+)`), "line %d: step %d", &line, &step)
	rig.Must(k.t, err)
	rig.Want(k.t, k.Use(k.read(newest, line, 1)), fmt.Sprintf("=== step %d ===", step))
	rig.Want(k.t, k.Use(k.search(dir, "ferry leaves")), buried)
}

// finish ends the run, and checks Weir's report against what the model saw.
func (k *task) finish(cuts int) (output string) {
	k.t.Helper()
	output = k.Finish("Every limit is raised.")
	k.WantSteady(cuts)
	rig.Want(k.t, output, "Every limit is raised.", fmt.Sprintf(", %d cut", k.Cuts))
	k.t.Log(rig.Find(k.t, output, `(?ms)^(weir: .*)`))
	return output
}

// run does the whole task at default settings.
func (k *task) run() (output string) {
	k.t.Helper()
	k.wrap(nil, order)
	k.workUntil(3)
	k.readBack()
	return k.finish(3)
}
