//go:build unix

package testbed

import "syscall"

const canRunDaemons = true

func ownProcessGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
