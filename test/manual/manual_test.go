// Package manual_test holds the manual against the product: the settings that it quotes load, and its links lead somewhere.
package manual_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/try"
)

const (
	root   = "../.."
	office = root + "/examples/office"
)

// around is what a quoted fragment may take for granted.
const around = `address = "robot@example.com"
admins = ["ops@example.com"]
people = "people.csv"
senders = { allow = ["*@example.com"], verify = "none" }
oauth = { flow = "service_account", key_file = "key.json" }
`

var (
	tomlBlock = regexp.MustCompile("(?s)```toml\n(.*?)```")
	anyBlock  = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	link      = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug = regexp.MustCompile(`[^\pL\pN _-]`)
)

func eachPage(t *testing.T, visit func(t *testing.T, path, text string)) {
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".md") && !strings.Contains(path, "node_modules") {
			t.Run(strings.TrimPrefix(filepath.ToSlash(path), root+"/"), func(t *testing.T) { visit(t, path, read(t, path)) })
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestQuotedSettingsLoad(t *testing.T) {
	examples := read(t, office+"/mailrun.toml")
	processes, _ := filepath.Glob(office + "/processes/*.toml")
	for _, path := range processes {
		examples += read(t, path)
	}
	eachPage(t, func(t *testing.T, _, text string) {
		for _, block := range tomlBlock.FindAllStringSubmatch(text, -1) {
			var err error
			switch quoted := block[1]; {
			case strings.Contains(examples, quoted): // their own scenarios test these
			case strings.Contains(quoted, "[[mail]]"):
				err = play(t, quoted)
			default:
				err = load(t, quoted)
			}
			if err != nil {
				t.Errorf("%v\nin:\n%s", err, block[1])
			}
		}
	})
}

func write(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "quoted.toml")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, quoted string) error {
	var whole, fragment map[string]any
	_ = toml.Unmarshal([]byte(around), &whole)
	if err := toml.Unmarshal([]byte(quoted), &fragment); err != nil {
		return err
	}
	if senders, given := fragment["senders"].(map[string]any); given {
		maps.Copy(whole["senders"].(map[string]any), senders)
		delete(fragment, "senders")
	}
	maps.Copy(whole, fragment)
	data, err := toml.Marshal(whole)
	if err == nil {
		_, err = settings.Load(write(t, data))
	}
	return err
}

func play(t *testing.T, scenario string) error {
	s, err := settings.Load(office + "/mailrun.toml")
	if err != nil {
		return err
	}
	return try.Run(t.Context(), try.Options{Settings: s, Out: t.Output(), Quiet: true}, []string{write(t, []byte(scenario))})
}

func TestLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		for _, found := range link.FindAllStringSubmatch(anyBlock.ReplaceAllString(text, ""), -1) {
			target := path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: there is no such file", found[0])
			} else if found[2] != "" && !hasHeading(read(t, target), found[2]) {
				t.Errorf("%s: there is no such heading", found[0])
			}
		}
	})
}

// hasHeading makes anchors as GitHub does.
func hasHeading(text, anchor string) bool {
	for _, found := range heading.FindAllStringSubmatch(text, -1) {
		if strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
