package config

// Embeddings is the [embeddings] table: where `weir grep --about` sends text to be ranked by meaning.
type Embeddings struct {
	// URL is the base of an OpenAI-compatible API.
	URL   string `toml:"url"`
	Model string `toml:"model"`
}
