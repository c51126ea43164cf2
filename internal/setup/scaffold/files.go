package scaffold

import (
	"bytes"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"text/template"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/templates"
)

// A recipe makes one file from a template, or an empty one from none.
type recipe struct {
	name, template, stage string
	mode                  fs.FileMode
}

func (r *robot) recipes() []recipe {
	deploy := []recipe{
		{"deploy/windows/register.ps1", "windows/register.ps1", "", 0o644},
		{"deploy/windows/task.xml", "windows/task.xml", "", 0o644},
	}
	if !r.Windows {
		deploy = slices.Concat(unixRecipes(), deploy)
	}
	if !r.Fresh {
		return deploy
	}
	// The suffix keeps Go's tools, and editors, from taking a template for a program.
	starter := recipe{r.Starter(), "starters/" + r.Starter() + ".tmpl", "", 0o644}
	if r.Lang == "sh" {
		starter.mode = 0o755
	}
	scenario := recipe{"scenarios/order.toml", "scenario.toml", "", 0o644}
	return append([]recipe{{settingsFile, settingsFile, "", 0o644}, {r.Secret(), "", "", 0o600}, starter, scenario}, deploy...)
}

func unixRecipes() []recipe {
	recipes := []recipe{{"deploy/crontab", "crontab", "", 0o644}, {"deploy/systemd/mailrun.service", "systemd/service", "run", 0o644}}
	for _, stage := range queue.Stages() {
		for _, kind := range []string{"service", "timer"} {
			recipes = append(recipes, recipe{"deploy/systemd/mailrun-" + stage + "." + kind, "systemd/" + kind, stage, 0o644})
		}
	}
	return recipes
}

func (r *robot) files() (files []File, err error) {
	for _, recipe := range r.recipes() {
		file := File{Name: filepath.FromSlash(recipe.name), mode: recipe.mode}
		if recipe.template != "" {
			if file.content, err = r.render(recipe.template, recipe.stage); err != nil {
				return nil, err
			}
		}
		if path.Ext(recipe.name) == ".ps1" { // without the mark, Windows PowerShell reads the machine's code page
			file.content = append([]byte("\uFEFF"), file.content...)
		}
		if path.Ext(recipe.name) == ".bat" { // with other line ends, cmd can miss a label
			file.content = bytes.ReplaceAll(file.content, []byte("\n"), []byte("\r\n"))
		}
		files = append(files, file)
	}
	return files, nil
}

func (r *robot) render(name, stage string) ([]byte, error) {
	t, err := template.New(path.Base(name)).Delims("«", "»").Funcs(template.FuncMap{
		"say": r.say, "toml": strconv.Quote, "sh": shellWord, "cron": cronWord, "ps": powerShellWord,
		"unitPath": unitPath, "unitArg": unitArgument, "unitProgram": unitProgram,
	}).ParseFS(templates.Init, "init/"+name)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = t.Execute(&text, struct {
		*robot
		Stage string
	}{r, stage})
	// A checkout on Windows may have CRLF, which would break a #! line.
	return bytes.ReplaceAll(text.Bytes(), []byte("\r\n"), []byte("\n")), err
}

// say picks the text for the people who mail the robot.
func (r *robot) say(english, japanese string) string {
	if r.Language == "ja" {
		return japanese
	}
	return english
}
