package scaffold

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// Machine is what the files must know of the computer that they are for.
type Machine struct {
	Windows bool
	// Program is mailrun's absolute path.
	Program string
	// User is who the services run as. Root says that this is not who ran init, and may not exist yet.
	User string
	Root bool
	// Zone is the IANA name of the time zone, or empty if it cannot be told.
	Zone string
	Now  time.Time
}

// ThisMachine looks at the computer that mailrun runs on.
func ThisMachine() Machine {
	m := Machine{Windows: runtime.GOOS == "windows", Program: program(), User: "mailrun", Root: os.Geteuid() == 0, Now: time.Now()}
	if account, err := user.Current(); err == nil && !m.Root {
		m.User = account.Username
	}
	m.Zone = zoneName(m.Now, zoneNames())
	return m
}

// program prefers the name on PATH, which is often a link that outlasts an upgrade. What `go run` built is soon gone.
func program() string {
	self, _ := os.Executable()
	fleeting := self == "" || strings.Contains(self, string(filepath.Separator)+"go-build")
	onPath, err := exec.LookPath("mailrun")
	switch {
	case err == nil && (fleeting || sameFile(onPath, self)):
		return onPath
	case fleeting && runtime.GOOS == "windows":
		return `C:\Program Files\mailrun\mailrun.exe`
	case fleeting:
		return "/usr/local/bin/mailrun"
	}
	return self
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// zoneName returns the first name whose clock agrees with now's, in winter and in summer: a system's files can disagree.
func zoneName(now time.Time, names []string) string {
	for _, name := range names {
		if _, tail, found := strings.Cut(name, "zoneinfo/"); found {
			name = strings.TrimPrefix(tail, "posix/")
		}
		zone, err := time.LoadLocation(name)
		if err == nil && name != "" && name != "Local" && agrees(now, zone) && agrees(now.AddDate(0, 6, 0), zone) {
			return name
		}
	}
	return ""
}

func agrees(t time.Time, zone *time.Location) bool {
	_, own := t.Zone()
	_, other := t.In(zone).Zone()
	return own == other
}
