package gateway

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// OwnerOnly drops connections from other users of the machine, for a server
// that shows what only its owner may read. Only Linux says whose a connection is.
func OwnerOnly(l net.Listener) net.Listener {
	if runtime.GOOS != "linux" {
		return l
	}
	return ownedListener{l, os.Getuid()}
}

type ownedListener struct {
	net.Listener
	uid int
}

func (l ownedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || l.owns(conn) {
			return conn, err
		}
		conn.Close()
	}
}

// owns looks for the client's end in the kernel's table of sockets. Every
// socket with those ports must be the user's, whatever its loopback address.
func (l ownedListener) owns(conn net.Conn) (found bool) {
	port := func(a net.Addr) string { return fmt.Sprintf(":%04X", a.(*net.TCPAddr).Port) }
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(path) // without it, nothing is found
		for line := range strings.Lines(string(table)) {
			f := strings.Fields(line)
			if len(f) > 7 && strings.HasSuffix(f[1], port(conn.RemoteAddr())) && strings.HasSuffix(f[2], port(conn.LocalAddr())) && f[3] == "01" { // established
				if found = f[7] == strconv.Itoa(l.uid); !found {
					return false
				}
			}
		}
	}
	return found
}
