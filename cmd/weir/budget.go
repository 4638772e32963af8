package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/budget"
	"github.com/weir/weir/internal/budget/show"
	"github.com/weir/weir/internal/config"
)

func init() { commands = append(commands, budgetCommand) }

// gate holds the flags of `weir budget`.
type gate struct {
	budget.Options
	hot, warm, total                      config.Tokens
	agents                                []string
	why, model                            string
	top                                   uint16
	json, markdown, github, quiet, strict bool
}

func budgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "budget [DIR]", GroupID: groupOther, Args: cobra.MaximumNArgs(1),
		Short: "Check the documents that agents read against token budgets",
		Long: `Check the documents that agents read against token budgets.

Hot documents are loaded at launch, warm ones for a task, and cold ones never.
The exit status is 1 if the gate fails, and 2 for a mistake in its use.`,
		Example: `  weir budget                         check this project
  weir budget --why docs/api.md       see what loads a file
  weir budget --base main --ratchet   fail only on growth`,
	}
	var g gate
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&g.From, "from", "", "the `folder` where the agents start (default: the root)")
	flags.StringSliceVar(&g.agents, "agent", nil, "judge only claude, codex, gemini, cursor or copilot")
	flags.Var(&g.hot, "hot", "each agent's budget at launch (default 40k)")
	flags.Var(&g.warm, "warm", "the warm tier's budget (default: none)")
	flags.Var(&g.total, "total", "the budget of all three tiers (default 400k)")
	flags.BoolVar(&g.strict, "strict", false, "fail on warnings too")
	flags.StringVar(&g.Base, "base", "", "show the change since a Git `revision`")
	flags.BoolVar(&g.Ratchet, "ratchet", false, "fail only on what is worse than at --base, or HEAD")
	flags.StringVar(&g.why, "why", "", "show the chain of imports that loads a `file`")
	flags.StringVar(&g.model, "model", "", "add an estimate in this `model`'s own tokens")
	flags.Uint16Var(&g.top, "top", 5, "list this `many` files and sections")
	flags.BoolVar(&g.json, "json", false, "print JSON")
	flags.BoolVar(&g.markdown, "markdown", false, "print Markdown for a pull request")
	flags.BoolVar(&g.github, "github", false, "print annotations for GitHub Actions")
	flags.BoolVarP(&g.quiet, "quiet", "q", false, "print only the findings, and only on failure")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown", "github", "quiet")
	cmd.MarkFlagsMutuallyExclusive("why", "markdown", "github", "quiet")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := openProject(cmp.Or(args...))
		if err != nil {
			return err
		}
		r, err := g.check(cmd, p)
		if err != nil {
			return misuse{err}
		}
		return g.print(cmd, p, r)
	}
	cmd.AddCommand(budgetInitCommand(), budgetLoadCommand(), budgetArchiveCommand(), budgetRestoreCommand(), budgetIndexCommand())
	return cmd
}

// openProject opens dir or, for "", the project around the working folder.
func openProject(dir string) (*budget.Project, error) {
	if file := config.ProjectFile("."); dir == "" && file != "" {
		dir = filepath.Dir(file)
	}
	p, err := budget.Open(cmp.Or(dir, config.Root(".")))
	if errors.Is(err, os.ErrNotExist) {
		err = fmt.Errorf("there is no folder or command %q; see `weir budget --help`", dir)
	}
	if err != nil {
		return nil, misuse{err}
	}
	return p, nil
}

// locate turns the paths that a user gave into the project's. An empty one stays empty.
func locate(p *budget.Project, paths ...*string) (err error) {
	for _, path := range paths {
		if *path != "" && err == nil {
			*path, err = p.Locate(*path)
		}
	}
	return err
}

func (g *gate) check(cmd *cobra.Command, p *budget.Project) (*budget.Report, error) {
	changed, s := cmd.Flags().Changed, &p.Settings
	if changed("hot") {
		s.Hot = g.hot
	}
	if changed("warm") {
		s.Warm = g.warm
	}
	if changed("total") {
		s.Total = g.total
	}
	if changed("agent") {
		s.Agents = g.agents
	}
	s.Strict = s.Strict || g.strict
	// In CI, HEAD is the change itself, so a ratchet against it would pass anything.
	if g.Base == "" && (changed("base") || g.Ratchet && os.Getenv("CI") != "") {
		return nil, errors.New("name the revision to compare with, as in --base origin/main")
	}
	if err := locate(p, &g.From, &g.why); err != nil {
		return nil, err
	}
	r, err := p.Check(g.Options)
	if err != nil || g.model == "" {
		return r, err
	}
	var all config.Settings
	if err := all.Load(p.Root(), cmd.Flags(), cmd.ErrOrStderr()); err != nil {
		return nil, err
	}
	m := all.Models.Lookup(g.model)
	r.Estimate(budget.Model{Name: g.model, Scale: m.Scale, Window: m.Window, Guessed: m.Guessed})
	return r, nil
}

func (g *gate) print(cmd *cobra.Command, p *budget.Project, r *budget.Report) (err error) {
	out := cmd.OutOrStdout()
	screen := show.NewTerminal(out)
	screen.Top = int(g.top)
	switch {
	case g.why != "":
		e, err := p.Why(r, g.why)
		if err != nil {
			return misuse{err}
		}
		if g.json {
			return printJSON(out, e)
		}
		screen.Why(r, e)
		return nil
	case g.json:
		err = printJSON(out, r)
	case g.markdown:
		show.Markdown(out, r)
	case g.github:
		dir, _ := filepath.Rel(config.Root(p.Root()), p.Root()) // one is inside the other
		show.Annotations(out, r, filepath.ToSlash(dir))
	case !g.quiet:
		screen.Report(r)
	case !r.OK:
		screen.Findings(r)
	}
	if err == nil && !r.OK {
		return exitStatus(1)
	}
	return err
}
