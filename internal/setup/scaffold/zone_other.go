//go:build !windows

package scaffold

import (
	"os"
	"strings"
)

// zoneNames lists what may name this machine's zone, the likeliest first.
func zoneNames() []string {
	link, _ := os.Readlink("/etc/localtime")
	debian, _ := os.ReadFile("/etc/timezone")
	return []string{strings.TrimPrefix(os.Getenv("TZ"), ":"), link, strings.TrimSpace(string(debian)), "UTC"}
}
