package program

import (
	"fmt"
	"strings"
)

// batchLine returns the command line on which cmd.exe runs a .bat file, and the variables that the line needs.
//
// Left to itself, Windows hands such a file to cmd with the quoting of ordinary programs. cmd then takes the / of
// ./step.bat for an option, strips the wrong quotes when both the path and an argument have spaces, and obeys &.
func batchLine(path string, args []string) (line string, env []string, err error) {
	var words []string
	for i, word := range append([]string{path}, args...) {
		if strings.ContainsAny(word, "\r\n") {
			return "", nil, fmt.Errorf("a .bat file cannot be given an argument with a line break: %q", word)
		}
		if i > 0 && word != "" && !strings.ContainsAny(word, " \t\u3000\"%&|<>()^!,;=") {
			words = append(words, word)
			continue
		}
		word = strings.ReplaceAll(word, `"`, `""`)
		if strings.Contains(word, "%") { // No quoting protects a %, but cmd does not expand a variable's value again.
			name := fmt.Sprint("MAILRUN_ARGUMENT_", i)
			env = append(env, name+"="+word)
			word = "%" + name + "%"
		}
		words = append(words, `"`+word+`"`)
	}
	// /d skips AutoRun commands, /v:off leaves ! alone, and /s takes off the outer quotes and no others.
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, env, nil
}
