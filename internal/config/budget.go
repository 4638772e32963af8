package config

// Budget is the [budget] table.
type Budget struct{}
