package budget

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/weir/weir/internal/config"
)

var (
	//go:embed templates/weir.toml
	settingsTemplate string
	//go:embed templates/workflow.yml
	workflowTemplate string
	//go:embed templates/pre-commit
	hookTemplate string
)

// Workflow is the path of the CI step that Init writes.
const Workflow = ".github/workflows/weir-budget.yml"

// Init plans to write whichever is missing of the settings, the CI step and,
// if asked, a Git hook. With ratchet, the CI step fails only on growth.
func (p *Project) Init(ratchet, hook bool) (*Change, error) {
	c := &Change{root: p.root}
	if target, text, err := p.read(config.FileName); err != nil {
		c.Edits = append(c.Edits, Edit{To: config.FileName, text: settingsTemplate})
	} else if old, err := p.readSmall(target); err == nil && !strings.Contains(string(old), "\x00") && new(config.Settings).Parse("", []byte(text+"\n"+settingsTemplate)) == nil {
		// It parses only if it had no [budget] table.
		c.Edits = append(c.Edits, Edit{From: target, To: target, old: string(old), text: string(old) + "\n" + settingsTemplate})
	}
	if workflow := workflowTemplate; !p.has(Workflow) {
		if !ratchet {
			workflow = strings.ReplaceAll(workflow, " --ratchet", "")
		}
		c.Edits = append(c.Edits, Edit{To: Workflow, text: workflow})
	}
	if !hook {
		return c, nil
	}
	name, err := git(p.root, "rev-parse", "--git-path", "hooks/pre-commit")
	if err != nil {
		return nil, err
	}
	if _, text, _ := p.read(name); strings.Contains(text, "weir budget") {
		return c, nil
	}
	if p.has(name) || !filepath.IsLocal(name) {
		return nil, fmt.Errorf("the hook %s is not Weir's to write: add `weir budget --ratchet --quiet` to it, and run init without --hook", name)
	}
	c.Edits = append(c.Edits, Edit{To: name, text: hookTemplate, mode: 0o755})
	return c, nil
}
