package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/internal/textfile"
	"github.com/weir/weir/tokens"
)

func init() { commands = append(commands, tokensCommand) }

type fileTokens struct {
	Path   string `json:"path"`
	Tokens int    `json:"tokens"`
}

func tokensCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "tokens FILE...", GroupID: groupOther, Args: cobra.MinimumNArgs(1), Short: "Count the o200k tokens of files exactly; - is standard input"}
	asJSON := cmd.Flags().Bool("json", false, "print a list of {path, tokens}")
	cmd.RunE = func(cmd *cobra.Command, paths []string) (trouble error) {
		var counts []fileTokens
		total := 0
		for _, path := range paths {
			n, err := countFile(path)
			if trouble = errors.Join(trouble, err); err == nil {
				counts, total = append(counts, fileTokens{path, n}), total+n
			}
		}
		if *asJSON {
			return errors.Join(printJSON(cmd.OutOrStdout(), counts), trouble)
		}
		if len(counts) > 1 {
			counts = append(counts, fileTokens{"total", total})
		}
		for _, c := range counts {
			fmt.Fprintf(cmd.OutOrStdout(), "%*d %s\n", len(fmt.Sprint(total)), c.Tokens, term.Safe(c.Path))
		}
		return trouble
	}
	return cmd
}

// countFile reads in blocks, so that memory doesn't grow with the file. A block
// ends at a newline before a letter, which no token spans.
func countFile(path string) (n int, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return 0, err
		}
		defer file.Close()
	}
	text := textfile.NewReader(file)
	var block bytes.Buffer
	for {
		checked := max(block.Len(), 1)
		if _, err := io.CopyN(&block, text, 1<<20); errors.Is(err, io.EOF) {
			return n + tokens.Count(block.String()), nil
		} else if err != nil {
			return 0, err
		}
		for i, b := block.Len()-1, block.Bytes(); i >= checked; i-- {
			if b[i-1] == '\n' && (b[i]|' ')-'a' < 26 {
				n += tokens.Count(string(block.Next(i)))
				break
			}
		}
	}
}
