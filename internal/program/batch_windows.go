package program

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// adaptToSystem has a .bat or .cmd file run by cmd.exe, on a line that cmd reads as it was meant.
func adaptToSystem(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	if extension := strings.ToLower(filepath.Ext(cmd.Path)); extension != ".bat" && extension != ".cmd" {
		return nil
	}
	shell, err := findShell()
	if err != nil {
		return err
	}
	line, env, err := batchLine(cmd.Path, cmd.Args[1:])
	if err != nil {
		return err
	}
	cmd.Path = shell
	cmd.Env = slices.Concat(cmd.Env, env)
	cmd.SysProcAttr.CmdLine = line
	return nil
}

func findShell() (string, error) {
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return "", fmt.Errorf("cannot find cmd.exe: %w", err)
	}
	return filepath.Join(system, "cmd.exe"), nil
}
