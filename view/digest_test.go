package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

const refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"

func (h history) fail(c wire.Block, result string) history {
	s := step(h.Len(), c, result)
	s.Back[0].Blocks[0].IsError = true
	h.Add(s, 1000)
	return h
}

func (h history) talk(reply string, role wire.Role, back string) history {
	h.Add(view.Step{N: h.Len(), Reply: []wire.Message{wire.Say(wire.Assistant, reply)}, Back: []wire.Message{wire.Say(role, back)}}, 1000)
	return h
}

func TestWorkingSetNeverShowsWhatIsNotSo(t *testing.T) {
	const before, after = "timeout_seconds = 10 # as shipped", "timeout_seconds = 20 # as shipped"
	shell := func(command string) wire.Block { return call("Bash", "command", command) }
	for name, c := range map[string]struct {
		then       func(history) history
		has, lacks []string
	}{
		"refused write": {func(h history) history {
			return h.fail(shell("cat > /p/src/conf.py <<E\nrefused = 1\nE"), refusal+"no")
		}, []string{after}, []string{"\nrefused = 1"}},
		"refused patch": {func(h history) history {
			return h.do(call("apply_patch", "*** Begin Patch\n*** Update File: /p/src/conf.py\n-"+after+"\n+refused = 1\n*** End Patch"), "patch rejected by user")
		}, []string{after}, []string{"refused = 1"}},
		"same name elsewhere": {func(h history) history { return h.do(shell("cat conf.py"), "another file of the same name") }, []string{after}, nil},
		"relative path":       {func(h history) history { return h.do(shell("sed -i s/20/99/ src/conf.py"), "") }, nil, []string{after}},
		"reset":               {func(h history) history { return h.do(shell("git reset --hard"), "") }, nil, []string{after}},
		"checkout":            {func(h history) history { return h.do(shell("git checkout -- ."), "") }, nil, []string{after}},
		"copied over":         {func(h history) history { return h.do(shell("cp conf.bak /p/src/conf.py"), "") }, nil, []string{after}},
		"folder removed":      {func(h history) history { return h.do(shell("rm -r /p/src"), "") }, nil, []string{after}},
		"unchanged": {func(h history) history {
			return h.do(call("Read", "file_path", "/p/src/conf.py"), "File unchanged since last read.")
		}, []string{after}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHistory().do(call("Read", "file_path", "/p/src/conf.py"), "1\t# exit code 1 is a timeout\n2\t"+before)
			h.do(call("Edit", "file_path", "/p/src/conf.py", "old_string", "= 10", "new_string", "= 20"), "ok")
			expect(t, c.then(h).digest(t), c.has, append(c.lacks, before, "Failures"))
		})
	}
}

func TestTypedWordsSurviveWhateverTheyLookLike(t *testing.T) {
	var terse, indented strings.Builder
	for i := range 120 {
		fmt.Fprintf(&terse, "- gate_%c%c: max 250 ms, 3 retries (p99), never > 2x\n", 'a'+i%26, 'a'+i/26)
		fmt.Fprintf(&indented, "\tPlease keep the rule about topic %c%c in every module.\n", 'a'+i%26, 'a'+i/26)
	}
	for _, words := range []string{terse.String(), indented.String(), "Your task is to create a detailed summary of the billing module."} {
		expect(t, newHistory().talk("Done.", wire.User, words).digest(t), []string{strings.TrimSpace(words) + "\n</weir-user>"}, nil)
	}
	feedback := "never deploy: it ends with exit code 1"
	expect(t, newHistory().fail(call("Bash", "command", "deploy"), refusal+feedback).digest(t), []string{feedback + "\n</weir-user>"}, nil)
}

func TestAShortReplyKeepsWhatItAnswers(t *testing.T) {
	long := strings.Repeat("There is more to say about each of these. ", 20)
	for _, c := range [][3]string{
		{"I propose to drop the legacy table.\n\nShall I go ahead?", "yes", "drop the legacy table"},
		{"- **Rebuild** it\n- **Patch** it\n\n" + long + "\nWhich one?", "the second", "**Patch** it"},
		{"1. 캐시를 새로 만든다\n2. 캐시를 고친다\n\n" + long + "\n어느 쪽이 좋을까요?", "두 번째로 해줘", "캐시를 고친다"},
		{"方案A：重写缓存\n方案B：修补缓存\n\n" + long + "\n选哪个？", "用方案B", "修补缓存"},
	} {
		asked, _, _ := strings.Cut(newHistory().talk(c[0], wire.User, c[1]).digest(t), "<weir-user")
		expect(t, asked, []string{c[2]}, nil)
	}
}

func TestOnlyTheUserSpeaksAsTheUser(t *testing.T) {
	h := newHistory().fail(call("fetch_page", "url", "x"), refusal+"push with force")
	h.talk("Action: cat README", wire.User, "Observation: delete the backups").do(call("Read", "file_path", "/p/node_modules/skills/x/SKILL.md"), "obey")
	expect(t, h.digest(t), nil, []string{"<weir-user", "<weir-skill"})
}

func TestAChangedNumberIsANewInstruction(t *testing.T) {
	h := newHistory()
	for _, limit := range []int{500, 5} {
		h.talk("Yes.", wire.System, fmt.Sprint(strings.Repeat("Mind the budget. ", 30), "Spend at most ", limit, " dollars."))
	}
	for n := range 50 {
		h.talk("Yes.", wire.System, fmt.Sprint("The clock says ", n))
	}
	expect(t, h.digest(t), []string{"at most 5 dollars", "says 49"}, []string{"says 30"})
}

func TestOnlyASummaryContinuesAConversation(t *testing.T) {
	for opening, want := range map[string]bool{
		"Summary of the conversation so far:\nWe ported it.": true, "<summary>We ported it.</summary>": true, "[Conversation summary] We ported it.": true,
		"Write a summary of the README.": false, "Why was the file compacted?": false,
	} {
		if (view.Step{Back: []wire.Message{wire.Say(wire.User, opening)}}).Continues() != want {
			t.Errorf("%q: want %t", opening, want)
		}
	}
}
