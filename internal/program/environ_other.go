//go:build !linux

package program

// ConcealVariables does nothing where there is no /proc.
func ConcealVariables([]string) {}
