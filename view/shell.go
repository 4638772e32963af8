package view

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// shell finds the files that a command prints or changes.
func (a *Act) shell(dir, command string) {
	a.Command = strings.TrimSpace(command)
	if lead, rest, ok := strings.Cut(a.Command, " && "); ok && strings.HasPrefix(lead, "cd ") {
		a.Command = rest
	}
	if strings.Contains(command, "Get-Content") {
		a.powerShell(dir, command)
		return
	}
	if !containsAny(command, "cat ", "sed ", "head ", "tail ", "nl ", ">", "tee ", "perl ", "rm ", "mv ", "cp ", "git ", beginPatch) {
		return
	}
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	program, err := parser.Parse(strings.NewReader(command), "")
	if err != nil {
		return
	}
	s := shellWalk{Act: a, source: command, dir: dir}
	for _, statement := range program.Stmts {
		s.statement(statement, false)
	}
	if a.Reads = slices.Compact(a.Reads); s.noisy {
		a.Reads = nil
	}
	if a.Whole = len(a.Reads) == 1 && !s.partial; s.prints > 1 {
		a.From = 0
	}
}

var getContent = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`Get-Content(?: +-(?:Encoding|TotalCount|Tail) +\w+| +-\w+)* +(?:"([^"$]+)"|'([^']+)'|([^\s|;)$"'-][^\s|;)]*))`)
})

// powerShell finds the file that a command prints, if it does no more than that.
func (a *Act) powerShell(dir, command string) {
	found := getContent().FindAllStringSubmatch(command, 2)
	if len(found) == 1 && !containsAny(command, "Select-String", "Where-Object", "Measure-", "Convert", "Set-Content", "-replace", "-match", ".Count", ".Length") {
		a.Reads = []string{resolve(dir, strings.Join(found[0][1:], ""))}
	}
}

type shellWalk struct {
	*Act
	source, dir string
	// noisy is set if anything but files' text is printed, partial if not all of it is.
	noisy, partial bool
	prints         int
}

// statement follows one command. piped is set if its input is another's output.
func (s *shellWalk) statement(st *syntax.Stmt, piped bool) {
	switch c := st.Cmd.(type) {
	case *syntax.BinaryCmd:
		s.statement(c.X, piped)
		s.statement(c.Y, c.Op == syntax.Pipe)
	case *syntax.CallExpr:
		var words []string
		for _, w := range c.Args {
			words = append(words, strings.Trim(s.text(w), `"'`))
		}
		if len(words) > 0 && !s.redirected(st, words[0]) {
			s.program(words[0], words[1:], piped)
		}
	default:
		s.noisy = true
	}
}

func (s *shellWalk) text(w *syntax.Word) string {
	from, to := int(w.Pos().Offset()), min(int(w.End().Offset()), len(s.source))
	return s.source[min(from, to):to]
}

// redirected notes what the statement writes, and reports whether that is all it does.
func (s *shellWalk) redirected(st *syntax.Stmt, program string) bool {
	document := ""
	for _, r := range st.Redirs {
		if r.Hdoc != nil {
			// The word's span runs on to the closing delimiter.
			document = strings.TrimSuffix(s.text(r.Hdoc), strings.Trim(s.text(r.Word), `"'`))
		}
	}
	if strings.Contains(document, beginPatch) {
		s.patch(s.dir, document)
		return true
	}
	for _, r := range st.Redirs {
		if r.Op != syntax.RdrOut && r.Op != syntax.AppOut || r.N != nil && r.N.Value != "1" {
			continue
		}
		file := strings.Trim(s.text(r.Word), `"'`)
		if program == "cat" && r.Op == syntax.RdrOut && document != "" && isPath(file) {
			s.Changes = append(s.Changes, Change{Path: resolve(s.dir, file), Kind: Written, Text: document})
		} else {
			s.alter(file)
		}
		return true
	}
	return false
}

func (s *shellWalk) program(name string, words []string, piped bool) {
	inPlace := slices.ContainsFunc(words, func(w string) bool { return hasAnyPrefix(w, "-i", "-pi", "--in-place") })
	operands := slices.DeleteFunc(slices.Clone(words), func(w string) bool {
		return strings.HasPrefix(w, "-") || strings.Trim(w, "+0123456789") == ""
	})
	switch {
	case name == "cd" && len(operands) == 1:
		s.dir = resolve(s.dir, operands[0])
	case (name == "sed" || name == "perl") && inPlace && len(operands) > 1:
		s.alter(operands[1:]...)
	case name == "rm" || name == "mv" || name == "tee":
		s.alter(operands...)
		s.noisy = s.noisy || name == "tee"
	case name == "cp" && len(operands) > 1:
		s.alter(operands[len(operands)-1])
	case name == "git" && len(operands) > 0:
		s.git(operands[0], operands[1:], words)
	case name == "sed" && len(operands) > 0 && strings.Trim(operands[0], "0123456789,;$p ") == "":
		s.partial = true
		if first, _, _ := strings.Cut(operands[0], ","); !strings.Contains(operands[0], ";") {
			s.From, _ = strconv.Atoi(first)
		}
		s.print(operands[1:])
	case name == "cat" || name == "nl" || name == "head" || name == "tail":
		s.partial = s.partial || name == "head" || name == "tail"
		s.print(operands)
	default:
		s.noisy = s.noisy || piped || name != "echo" && name != "printf"
	}
}

func (s *shellWalk) git(verb string, operands, words []string) {
	s.noisy = true
	switch restores := verb == "restore" && !slices.Contains(words, "--staged") || verb == "checkout" && !slices.Contains(words, "-b"); {
	case restores && len(operands) > 0 && isFileName(operands[len(operands)-1]):
		s.alter(slices.DeleteFunc(operands, func(w string) bool { return !isFileName(w) })...)
	case restores, verb == "reset" && slices.Contains(words, "--hard"), verb == "revert", verb == "switch" && !slices.Contains(words, "-c"),
		verb == "stash" && (len(operands) == 0 || operands[0] == "push") && !strings.Contains(s.source, "stash pop"):
		s.Reverts = true
	}
}

func (s *shellWalk) print(files []string) {
	for _, file := range files {
		s.Reads, s.prints = append(s.Reads, resolve(s.dir, file)), s.prints+1
		s.noisy = s.noisy || !isPath(file)
	}
}

func (s *shellWalk) alter(files ...string) {
	for _, file := range files {
		if isPath(file) {
			s.Changes = append(s.Changes, Change{Path: resolve(s.dir, file), Kind: Altered})
		}
	}
}

// isPath reports whether a word names one file, without the shell's help.
func isPath(word string) bool {
	return word != "" && !strings.ContainsAny(word, "$*?`(){\n") && !strings.HasPrefix(word, "/dev/")
}
