// Package config loads the settings of every command. A flag beats its WEIR_*
// variable, which beats the project's weir.toml, which beats the user's.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"

	"github.com/weir/weir/internal/textfile"
	"github.com/weir/weir/models"
)

// FileName is the name of a settings file.
const FileName = "weir.toml"

// Settings are the keys of weir.toml.
type Settings struct {
	Trusted
	Recall   string       `toml:"recall"`
	Ceiling  Tokens       `toml:"ceiling"`
	Window   Tokens       `toml:"window"`
	KeepHalf bool         `toml:"keep_half"`
	Shadow   bool         `toml:"shadow"`
	Models   models.Table `toml:"models"`
	Budget   Budget       `toml:"budget"`
}

// Trusted are the settings that say where data and credentials go, which a
// repository's own file can't set.
type Trusted struct {
	Embeddings Embeddings `toml:"embeddings"`
	Agent      Agent      `toml:"agent"`

	Store    string `toml:"store"`
	Upstream string `toml:"upstream"`
	Listen   string `toml:"listen"`
}

const settingKey = "weir-setting"

// Mark makes flags settings: ones that the environment can give too.
func Mark(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		flags.Lookup(name).Annotations = map[string][]string{settingKey: nil}
	}
}

// Load reads the files that apply in dir into s, then the variables and flags
// of the marked flags, which are bound to its fields. It tells warn what it ignores.
func (s *Settings) Load(dir string, flags *pflag.FlagSet, warn io.Writer) error {
	type override struct {
		flag          *pflag.Flag
		source, value string
	}
	var overrides []override
	flags.VisitAll(func(f *pflag.Flag) {
		variable := "WEIR_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		switch _, marked := f.Annotations[settingKey]; {
		case marked && f.Changed:
			overrides = append(overrides, override{f, "--" + f.Name, f.Value.String()})
		case marked && os.Getenv(variable) != "":
			overrides = append(overrides, override{f, variable, os.Getenv(variable)})
		}
	})

	if err := s.read(UserFile()); err != nil {
		return err
	}
	if path := ProjectFile(dir); path != UserFile() {
		trusted := s.Trusted
		if err := s.read(path); err != nil {
			return err
		}
		if s.Trusted != trusted {
			fmt.Fprintf(warn, "weir: ignoring where %s sends data or credentials, and its [agent] table; only a flag, a WEIR_* variable or %s can set those\n", path, UserFile())
		}
		s.Trusted = trusted
	}
	for _, o := range overrides {
		if err := o.flag.Value.Set(o.value); err != nil {
			return fmt.Errorf("%s: %w", o.source, err)
		}
	}
	if rest, ok := strings.CutPrefix(filepath.ToSlash(s.Store), "~/"); ok {
		home, err := os.UserHomeDir()
		s.Store = filepath.Join(home, rest)
		return err
	}
	return nil
}

func (s *Settings) read(path string) error {
	text, err := textfile.Read(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return s.Parse(path, text)
}

// Parse reads the text of a settings file into s. Errors name path and the line.
func (s *Settings) Parse(path string, text []byte) error {
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(s)
	if unknown := (*toml.StrictMissingError)(nil); errors.As(err, &unknown) {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("%s:%d: there is no setting %q", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad := (*toml.DecodeError)(nil); errors.As(err, &bad) {
		line, _ := bad.Position()
		message := strings.TrimPrefix(bad.Error(), "toml: ")
		if m := regexp.MustCompile(`= *(\d[\d,. ]*[\dkKmM])\s*(#|$)`).FindSubmatch(bytes.Split(text, []byte("\n"))[line-1]); m != nil && new(Tokens).UnmarshalText(m[1]) == nil {
			message += fmt.Sprintf("; if that is a number of tokens, write it in quotes: %q", m[1])
		}
		return fmt.Errorf("%s:%d: %s", path, line, message)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// UserFile returns the path of the user's own settings, or "" if they have no home.
func UserFile() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "weir", FileName)
}

// ProjectFile returns the nearest settings file from dir up to its project's root, or "".
func ProjectFile(dir string) string {
	root := Root(dir)
	for dir = resolve(dir); ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, FileName)); err == nil {
			return filepath.Join(dir, FileName)
		}
		if len(dir) <= len(root) {
			return ""
		}
	}
}

// Root returns the root of the Git repository that holds dir, or else dir
// itself. It names the project.
func Root(dir string) string {
	dir = resolve(dir)
	for up := dir; up != filepath.Dir(up); up = filepath.Dir(up) {
		if _, err := os.Stat(filepath.Join(up, ".git")); err == nil {
			return up
		}
	}
	return dir
}

// resolve gives a folder the same name however it was reached.
func resolve(dir string) string {
	dir, _ = filepath.Abs(dir) // it fails only if the working folder is gone
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}
