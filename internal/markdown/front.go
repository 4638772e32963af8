package markdown

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Split divides text after its front matter, which is "" if there is none.
func Split(text string) (front, body string) {
	end := 0
	for line := range strings.Lines(text) {
		if end == 0 && !isRule(line) {
			break
		}
		if end += len(line); end > len(line) && isRule(line) {
			return text[:end], text[end:]
		}
	}
	return "", text
}

func isRule(line string) bool {
	return strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), " \t\r\n") == "---"
}

// Fields are the top-level scalars and lists of front matter, as written: 01 stays "01".
type Fields map[string][]string

// Get returns a field as one string.
func (f Fields) Get(key string) string { return strings.TrimSpace(strings.Join(f[key], ",")) }

// Is reports whether a field is true.
func (f Fields) Is(key string) bool { return strings.EqualFold(f.Get(key), "true") }

// Front reads text's front matter. Like the agents, it forgives the quotes that
// YAML wants around `globs: *.ts` and `description: Use when: ever`.
func Front(text string) (Fields, error) {
	front, _ := Split(text)
	if front == "" {
		if first, rest, _ := strings.Cut(text, "\n"); isRule(first) && strings.Contains(rest, ":") {
			return nil, errors.New("no --- closes it")
		}
		return nil, nil
	}
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(front), &doc); err != nil && yaml.Unmarshal([]byte(requote(front)), &doc) != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	fields := Fields{}
	for _, top := range doc.Content {
		for i := 0; top.Kind == yaml.MappingNode && i+1 < len(top.Content); i += 2 {
			key, values := top.Content[i].Value, top.Content[i+1:i+2]
			if values[0].Kind == yaml.SequenceNode {
				values = values[0].Content
			}
			for _, value := range values {
				if value.Kind == yaml.ScalarNode && value.Tag != "!!null" {
					fields[key] = append(fields[key], value.Value)
				}
			}
		}
	}
	return fields, nil
}

// requote quotes the one-line values that people mean as plain text.
func requote(front string) string {
	var b strings.Builder
	for line := range strings.Lines(front) {
		separator := ": "
		if strings.HasPrefix(strings.TrimSpace(line), "- ") {
			separator = "- "
		} else if line[0] == ' ' {
			separator = "\x00" // it may continue a block of text
		}
		key, value, _ := strings.Cut(line, separator)
		value = strings.TrimSpace(value)
		if value != "" && (strings.ContainsAny(value[:1], "*@`%{") || strings.Contains(value, "] ") || strings.Contains(value, ": ") && !strings.ContainsAny(value[:1], `"'[`)) {
			line = key + separator + "'" + strings.ReplaceAll(value, "'", "''") + "'\n"
		}
		b.WriteString(line)
	}
	return b.String()
}
