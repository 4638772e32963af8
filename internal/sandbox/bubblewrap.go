package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// shared are the folders where other programs keep their sockets. A command gets empty ones.
var shared = []string{"/tmp", "/var/tmp", "/run", "/var/run"}

func bubblewrap(p Policy, rs rules, env []string) []string {
	args := []string{
		"--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session",
		"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
	}
	for _, r := range mounts(p, rs, env) {
		switch info, err := os.Stat(r.path); {
		case err != nil:
		case r.access == writable:
			args = append(args, "--bind", r.path, r.path)
		case r.access == readOnly:
			args = append(args, "--ro-bind", r.path, r.path)
		case info.IsDir():
			args = append(args, "--tmpfs", r.path)
		default:
			args = append(args, "--ro-bind", os.DevNull, r.path)
		}
	}
	return append(args, "--")
}

// mounts adds to rs what closes the host's sockets, which a read-only mount leaves open.
func mounts(p Policy, rs rules, env []string) rules {
	all := slices.Clone(rs)
	for _, dir := range shared {
		if dir = p.resolve(dir); rs.at(dir) != writable {
			all = all.with(dir, hidden)
		}
	}
	if rs == nil {
		return all
	}
	// Programs may be installed in the shared folders too.
	self, _ := os.Executable()
	for _, path := range append(filepath.SplitList(Getenv(env, "PATH")), self) {
		if !filepath.IsAbs(path) || p.Holds(path) || slices.Contains(shared, filepath.Clean(path)) {
			continue
		}
		if all.at(path) == hidden && rs.at(p.resolve(path)) == readOnly {
			all = all.with(filepath.Clean(path), readOnly)
		}
	}
	table, _ := os.ReadFile("/proc/net/unix")
	for _, socket := range socketPaths(string(table)) {
		socket = p.resolve(socket)
		info, err := os.Stat(socket)
		if err == nil && info.Mode().Type() == os.ModeSocket && all.at(socket) != hidden && !within(p.resolve(p.Scratch), socket) {
			all = all.with(socket, hidden)
		}
	}
	return all
}

// socketPaths returns the absolute paths in the text of /proc/net/unix, once each.
func socketPaths(table string) (paths []string) {
	for line := range strings.SplitSeq(table, "\n") {
		if _, path, ok := strings.Cut(line, " /"); ok {
			paths = append(paths, "/"+path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
