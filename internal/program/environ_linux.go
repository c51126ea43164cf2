package program

import (
	"bytes"
	"os"
	"slices"
	"strconv"
)

// ConcealVariables blanks the values of these variables where other processes can read them, in /proc/PID/environ.
// os.Getenv still has them, since Go keeps a copy. It does what the system allows, and says nothing otherwise.
func ConcealVariables(names []string) {
	if !slices.ContainsFunc(names, func(name string) bool { return os.Getenv(name) != "" }) {
		return
	}
	block, err := os.ReadFile("/proc/self/environ")
	at := environmentAddress()
	if err != nil || at == 0 {
		return
	}
	memory, err := os.OpenFile("/proc/self/mem", os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer memory.Close()
	for variable := range bytes.SplitSeq(block, []byte{0}) {
		name, value, _ := bytes.Cut(variable, []byte("="))
		if slices.Contains(names, string(name)) {
			_, _ = memory.WriteAt(make([]byte, len(value)), at+int64(len(name)+1))
		}
		at += int64(len(variable) + 1)
	}
}

// environmentAddress returns env_start, the 50th field in proc_pid_stat(5), or 0.
func environmentAddress() int64 {
	stat, _ := os.ReadFile("/proc/self/stat")
	fromThird := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) // The second is a name, which may have spaces.
	if len(fromThird) <= 50-3 {
		return 0
	}
	address, _ := strconv.ParseInt(string(fromThird[50-3]), 10, 64)
	return address
}
