package program

import "syscall"

// ownGroup adds a parent-death signal, which covers the moment before the guard knows of the program.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
