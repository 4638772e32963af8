package wrap

import "cmp"

// prepareProgram sets the variables that the providers' SDKs and the common
// frameworks read, for a program that has no recipe.
func prepareProgram(l *Launch) error {
	for _, family := range []struct {
		api   api
		names []string
	}{
		{api{&l.Upstream.Anthropic, ""}, []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"}},
		{api{&l.Upstream.OpenAI, "/v1"}, []string{"OPENAI_BASE_URL", "OPENAI_API_BASE"}},
		{api{&l.Upstream.Gemini, ""}, []string{geminiURL}},
	} {
		var base string
		for _, name := range family.names {
			base = cmp.Or(base, l.getenv(name))
		}
		for _, name := range family.names {
			l.setenv(vars{name: l.redirect(family.api, base)})
		}
	}
	return nil
}
