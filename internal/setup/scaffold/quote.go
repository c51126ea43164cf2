package scaffold

import "strings"

// shellWord quotes a path for a POSIX shell, unless it needs none.
func shellWord(path string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
	if strings.Trim(path, plain) == "" {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

// cronWord quotes a path in a crontab's command, where a bare % ends the line (crontab(5)). Crons differ over a
// doubled backslash, so an empty pair of quotes parts each from what follows.
func cronWord(path string) string {
	if shellWord(path) == path {
		return path
	}
	return "'" + strings.NewReplacer("'", `'\''`, `\`, `\''`, "%", `\%`).Replace(path) + "'"
}

// powerShellWord doubles typographic quotes too, since PowerShell takes them for plain ones.
func powerShellWord(path string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(path) + "'"
}

// unitPath quotes an item of a list in a unit, where % starts a specifier (systemd.syntax(7), systemd.unit(5)).
func unitPath(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(path) + `"`
}

// unitArgument quotes an argument of ExecStart, where $ starts a variable (systemd.service(5)).
func unitArgument(path string) string { return unitPath(strings.ReplaceAll(path, "$", "$$")) }

// unitProgram quotes the start of ExecStart. systemd refuses a program with a quote or a backslash in its path.
func unitProgram(path string) string {
	if strings.ContainsAny(path, `'"\$`) {
		return `/bin/sh -c 'exec "$$@"' sh ` + unitArgument(path)
	}
	return unitPath(path)
}
