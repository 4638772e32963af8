package sandbox

import (
	"fmt"
	"strings"
)

// seatbeltBase allows what a build needs, and no service that starts programs
// or reaches the network on a command's behalf.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|dtracehelper|ptmx|fd/[0-9]+)$"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.bsd.dirhelper"))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound (local unix-socket (subpath (param "SCRATCH"))))
(allow network-outbound (remote unix-socket (subpath (param "SCRATCH"))))
`

// seatbelt passes paths as parameters, so that none is ever read as part of the profile.
func seatbelt(p Policy, rs rules, _ []string) []string {
	args := []string{"-D", "SCRATCH=" + p.resolve(p.Scratch)}
	forms := map[access]string{
		writable: "(allow file-read* file-write* (subpath %[1]s))\n(deny file-write-unlink (literal %[1]s))\n",
		readOnly: "(allow file-read* (subpath %[1]s))\n(deny file-write* (subpath %[1]s))\n",
		hidden:   "(deny file-read* file-write* (subpath %[1]s))\n(allow file-read-metadata (subpath %[1]s))\n",
	}
	var profile strings.Builder
	for i, r := range rs {
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, r.path))
		fmt.Fprintf(&profile, forms[r.access], fmt.Sprintf(`(param "P%d")`, i))
	}
	return append(args, "-p", seatbeltBase+profile.String(), "--")
}
