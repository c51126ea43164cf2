//go:build !unix

package testbed

import "syscall"

const canRunDaemons = false

func ownProcessGroup() *syscall.SysProcAttr { return nil }
