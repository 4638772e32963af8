package view

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
)

// A file is one that the agent read or changed.
type file struct {
	path string
	// changed is the last step that changed it, or 0.
	changed int
}

// files follows the latest known text of the files that the agent touched.
type files struct {
	byPath map[string]*file
	all    []*file
	// root is the folder that most of them are in, and home the agent's own, if known.
	root, home string
	// known holds runs of their lines, the most recently touched last.
	known []*fragment
	// quoted counts the steps that edited by quoting old lines, and recalled
	// those among them whose lines had not been in a recent step.
	quoted, recalled fading
}

// mostLines bounds the text that is followed.
const mostLines = 20_000

// find returns the file at p. A relative path is taken for an absolute one that
// ends with it, but a bare name only in the folder that such a match has shown
// to be the agent's own.
func (fs *files) find(p string) *file {
	if f := fs.byPath[p]; f != nil {
		return f
	}
	p = strings.Clone(p)
	for _, f := range slices.Backward(fs.all) {
		long, short := f.path, p
		if isAbs(p) {
			long, short = p, f.path
		}
		if dir, ok := strings.CutSuffix(long, "/"+short); ok && !isAbs(short) && (dir == fs.home || strings.Contains(short, "/")) {
			fs.byPath[p], fs.home = f, dir
			return f
		}
	}
	f := &file{path: p}
	fs.byPath[p], fs.all = f, append(fs.all, f)
	if n := len(fs.all); n < 32 || n&(n-1) == 0 {
		fs.root = commonFolder(slices.Collect(maps.Keys(fs.byPath)))
	}
	return f
}

func isAbs(p string) bool { return path.IsAbs(p) || strings.Contains(p, ":/") }

// commonFolder returns the deepest folder that holds most of the absolute paths.
func commonFolder(paths []string) (root string) {
	counts, total := map[string]int{}, 0
	for _, p := range paths {
		if isAbs(p) {
			total++
			for dir := path.Dir(p); len(dir) > 3; dir = path.Dir(dir) {
				counts[dir]++
			}
		}
	}
	for dir, n := range counts {
		if n*3 > total*2 && len(dir) > len(root) {
			root = dir
		}
	}
	return root
}

// shorten abbreviates the root in text. A bare relative path would be taken as
// relative to the agent's working folder, which the root need not be.
func (fs *files) shorten(text string) string {
	if fs.root == "" {
		return text
	}
	return strings.ReplaceAll(text, fs.root+"/", "…/")
}

// note follows one call, and returns the file that it was about, if just one.
func (fs *files) note(step int, a Act, output string, failed bool) *file {
	var about []*file
	if isRefusal(output) {
		return nil
	}
	if a.Reverts && !failed {
		fs.known = slices.DeleteFunc(fs.known, func(k *fragment) bool { return k.files[0].changed > 0 })
	}
	for _, c := range a.Changes {
		f := fs.find(c.Path)
		if about = append(about, f); failed && (a.Command == "" || c.Kind == Edited) {
			continue
		}
		if failed { // some part of the command did, and maybe not this one
			c.Kind = Altered
		}
		f.changed = step
		fs.change(step, f, c)
	}
	var read []*file
	for _, p := range a.Reads {
		read = append(read, fs.find(p))
	}
	switch lines, first := fileText(output); {
	case failed || strings.HasPrefix(output, "File unchanged since"):
	case read != nil:
		fs.learn(newFragment(step, read, lines, cmp.Or(first, max(a.From, 0), int(is(a.Whole)))), a.Whole)
	case len(about) == 1 && a.Command == "" && first > 0: // an editor's echo of the lines it changed
		fs.learn(newFragment(step, about, lines, first), false)
	}
	if about = slices.Compact(append(about, read...)); len(about) != 1 {
		return nil
	}
	return about[0]
}

// changedList names the changed files, the latest first.
func (fs *files) changedList(most int) string {
	changed := slices.DeleteFunc(slices.Clone(fs.all), func(f *file) bool { return f.changed == 0 })
	slices.SortFunc(changed, func(a, b *file) int { return cmp.Or(b.changed-a.changed, strings.Compare(a.path, b.path)) })
	var folders []string
	within := map[string][]string{}
	for _, f := range changed[:min(len(changed), most)] {
		folder, base := path.Split(fs.shorten(f.path))
		if within[folder] == nil {
			folders = append(folders, folder)
		}
		within[folder] = append(within[folder], base)
	}
	var b strings.Builder
	for _, folder := range folders {
		fmt.Fprintf(&b, "%s: %s\n", cmp.Or(folder, "./"), strings.Join(within[folder], ", "))
	}
	if len(changed) > most {
		fmt.Fprintf(&b, "(and %d earlier)\n", len(changed)-most)
	}
	return b.String()
}

// A fading count loses half its value in 70 steps.
type fading struct {
	value float64
	step  int
}

func (f fading) at(step int) float64 { return f.value * math.Exp(float64(f.step-step)/100) }

// add counts a step once.
func (f *fading) add(step int) {
	if f.step != step {
		*f = fading{f.at(step) + 1, step}
	}
}
