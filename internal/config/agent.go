package config

import "github.com/weir/weir/models"

// Agent is the [agent] table. All of it is trusted, since it says where the
// user's code goes, what may run, and how much may be spent.
type Agent struct {
	// Model is PROVIDER/NAME.
	Model   string `toml:"model"`
	BaseURL string `toml:"base_url"`
	// Search is the URL of a SearXNG or Brave endpoint.
	Search     string  `toml:"search"`
	MaxSteps   uint    `toml:"max_steps"`
	MaxDollars float64 `toml:"max_dollars"`
	NoSandbox  bool    `toml:"no_sandbox"`
}

// UserModels returns the user's own prices. A repository's could make any run
// seem to be within a limit in dollars.
func UserModels() (models.Table, error) {
	var s Settings
	err := s.read(UserFile())
	return s.Models, err
}
