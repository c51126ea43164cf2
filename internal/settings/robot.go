package settings

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/mailrun/mailrun/internal/text/charset"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

var variableName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Tags lists the default tag, and then every other that a step is `on`.
func (s *Settings) Tags() []string {
	tags := []string{DefaultTag}
	for _, p := range s.Processes {
		for _, step := range p.Steps {
			if step.On != "" && !slices.Contains(tags, step.On) {
				tags = append(tags, step.On)
			}
		}
	}
	return tags
}

// OutputEncoding is what the step's programs print in. Nil is UTF-8.
func (s *Step) OutputEncoding() encoding.Encoding {
	if s.OutputCharset == "" {
		return nil
	}
	enc, _ := charset.Lookup(s.OutputCharset)
	return enc
}

// prepareRobot checks the settings that say how a step's program is run.
func (s *Step) prepareRobot(c checker) {
	c.need(s.Stop == nil || isCommand(s.Stop), "stop", commandFix)
	c.need(!s.Session || s.Command != nil, "session", "is for a step with a command: remove it")
	c.need(s.OutputCharset == "" || s.Command != nil || s.Stop != nil, "output_charset", "is for a step with a command: remove it")

	if s.OutputCharset != "" {
		enc := c.encoding("output_charset", s.OutputCharset)
		if enc != nil && s.Session {
			name, _ := htmlindex.Name(enc)
			c.need(!strings.HasPrefix(name, "utf-16"), "output_charset", "a session cannot answer in UTF-16: have it print UTF-8")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Secrets)) {
		c.need(variableName().MatchString(name), "secrets", "%q cannot name a variable: use letters, digits and _", name)
		c.need(!strings.HasPrefix(strings.ToUpper(name), "MAILRUN_"), "secrets", "names that start with MAILRUN_ are mailrun's own: rename %s", name)
		c.need(s.Secrets[name] != "", "secrets", `give the file that holds %s, as in { %[1]s = "secrets/erp" }`, name)
	}
}
