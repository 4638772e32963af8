package wrap

import (
	"cmp"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// vars is a set of environment variables.
type vars map[string]string

// defines reports whether an entry of the environment sets the variable name.
func defines(entry, name string) bool {
	key, _, _ := strings.Cut(entry, "=")
	return key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name)
}

func (l *Launch) getenv(name string) string {
	for _, entry := range slices.Backward(l.Env) {
		if defines(entry, name) {
			_, value, _ := strings.Cut(entry, "=")
			return value
		}
	}
	return ""
}

func (l *Launch) setenv(set vars) {
	for name, value := range set {
		l.Env = slices.DeleteFunc(l.Env, func(entry string) bool { return defines(entry, name) })
		l.Env = append(l.Env, name+"="+value)
	}
}

// bypassProxy returns the variables that keep requests for the gateway away
// from an HTTP proxy. Programs disagree on which spelling wins, so both are set.
func (g Gateway) bypassProxy(getenv func(string) string) vars {
	u, err := url.Parse(g.URL)
	if err != nil {
		return nil
	}
	with := func(list string) string {
		// A star means "every host" only while it stands alone.
		if list == "*" || slices.Contains(strings.Split(list, ","), u.Hostname()) {
			return list
		}
		return strings.TrimPrefix(list+","+u.Hostname(), ",")
	}
	upper, lower := getenv("NO_PROXY"), getenv("no_proxy")
	return vars{"NO_PROXY": with(cmp.Or(upper, lower)), "no_proxy": with(cmp.Or(lower, upper))}
}

// home returns a path inside the program's home folder.
func (l *Launch) home(elem ...string) string {
	return filepath.Join(l.getenv(byOS("HOME", "HOME", "USERPROFILE")), filepath.Join(elem...))
}

// abs resolves a path from the program's arguments or environment.
func (l *Launch) abs(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return l.home(rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.Dir, path)
}

// options returns the arguments before "--", after which nothing is a flag.
func (l *Launch) options() []string {
	if end := slices.Index(l.Args, "--"); end >= 0 {
		return l.Args[:end]
	}
	return l.Args
}

// has reports whether a flag that takes no value is given under any of its names.
func (l *Launch) has(names ...string) bool {
	return slices.ContainsFunc(l.options(), func(arg string) bool { return slices.Contains(names, arg) })
}

// flag returns the values of a flag in order, and the arguments without it.
// It knows the forms "--name value", "--name=value" and "-nvalue".
func (l *Launch) flag(names ...string) (values, rest []string) {
	options := l.options()
	for i := 0; i < len(options); i++ {
		arg := options[i]
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case slices.Contains(names, arg) && i+1 < len(options):
			i++
			values = append(values, options[i])
		case slices.Contains(names, name) && joined:
			values = append(values, value)
		case len(arg) > 2 && slices.Contains(names, arg[:2]):
			values = append(values, arg[2:])
		default:
			rest = append(rest, arg)
		}
	}
	return values, append(rest, l.Args[len(options):]...)
}

// lastFlag returns the value that counts when a flag is repeated, or "".
func (l *Launch) lastFlag(names ...string) string {
	if values, _ := l.flag(names...); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}
