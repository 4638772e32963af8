package config

// Budget is the [budget] table. Its paths and globs start at the project's root.
type Budget struct {
	// Hot is for each agent, Total for all three tiers. A zero Warm is no limit.
	Hot   Tokens `toml:"hot"`
	Warm  Tokens `toml:"warm"`
	Total Tokens `toml:"total"`
	// Agents are the ones to judge; none means all.
	Agents []string `toml:"agents"`
	// Archive is the folder of cold documents.
	Archive string `toml:"archive"`
	// Shipped are the statuses of a spec that belongs in the archive.
	Shipped []string `toml:"shipped"`
	// Strict makes warnings fail the gate.
	Strict bool        `toml:"strict"`
	Files  BudgetFiles `toml:"files"`
	// Limits cap each file that a glob matches.
	Limits map[string]Tokens `toml:"limits"`
}

// BudgetFiles are globs that add to what discovery finds, or take from it.
type BudgetFiles struct {
	Hot    []string `toml:"hot"`
	Warm   []string `toml:"warm"`
	Cold   []string `toml:"cold"`
	Ignore []string `toml:"ignore"`
}
