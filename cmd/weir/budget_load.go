package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/budget"
	"github.com/weir/weir/internal/term"
)

func budgetLoadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "load [TASK-OR-PATH...]", Short: "Print the hot documents, and the warm ones that apply",
		Example: "  weir budget load src/api/users.go\n  weir budget load \"add refunds to the checkout\"",
	}
	dir := projectFlag(cmd)
	agent := cmd.Flags().String("agent", "", "only what this `agent` finds (default: what any does)")
	from := cmd.Flags().String("from", "", "the `folder` where the agent starts (default: the root)")
	asJSON := cmd.Flags().Bool("json", false, "print a list of {path, tier, why, text}")
	cmd.RunE = func(cmd *cobra.Command, task []string) error {
		p, err := openProject(*dir)
		if err != nil {
			return err
		}
		if err := locate(p, from); err != nil {
			return misuse{err}
		}
		c, err := p.Start(*agent, *from)
		if err != nil {
			return misuse{err}
		}
		docs := c.Hot()
		if len(task) > 0 {
			docs = append(docs, c.Task(task...)...)
		}
		for _, f := range p.Problems() {
			cmd.PrintErrln("weir:", term.Safe(f.Message))
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), docs)
		}
		text := budget.Render(docs)
		if term.Is(cmd.OutOrStdout()) {
			text = term.Safe(text)
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), text)
		return err
	}
	return cmd
}
