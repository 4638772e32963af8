package sandbox

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// WithoutSecrets returns env less the variables that look secret: by their
// name, by a password in a URL, or by the start of a well-known key.
func WithoutSecrets(env []string) []string {
	// Git's numbered settings work only as a set, and often hold a token.
	name := regexp.MustCompile(`(?i)SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|TOKENS?(_|$)|(^|_)(KEYS?|AUTH|PASS|PAT|JWT|DSN|COOKIE|HEADERS|WEBHOOK)(_|$)|_PWD$|^GIT_CONFIG_(COUNT|VALUE)`)
	value := regexp.MustCompile(`://[^/@\s]*:[^/@\s]+@|^(sk-|gh[opsu]_|github_pat_|xox[abp]-|AIza|AKIA)[\w-]{16}|PRIVATE KEY-----`)
	return slices.DeleteFunc(append([]string{}, env...), func(variable string) bool {
		n, v, _ := strings.Cut(variable, "=")
		return name.MatchString(n) || value.MatchString(v)
	})
}

// Getenv returns the value of a variable in env, where the last one counts.
func Getenv(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// caches points the tools that must write a cache at the scratch folder. Were
// the user's own caches writable, a command could poison their next build.
func (p Policy) caches() []string {
	cache := filepath.Join(p.Scratch, "cache")
	env := []string{"XDG_CACHE_HOME=" + cache}
	for _, name := range []string{"GOCACHE", "npm_config_cache", "PIP_CACHE_DIR", "UV_CACHE_DIR", "CCACHE_DIR", "DENO_DIR"} {
		env = append(env, name+"="+filepath.Join(cache, strings.ToLower(name)))
	}
	return env
}
