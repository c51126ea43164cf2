package render

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/settings"
)

// Check renders every kind of notice with the overrides, in both languages, and looks for files that override
// nothing. Its error is a *settings.Error.
func (w *Writer) Check() error {
	if w.custom == nil {
		return nil
	}
	problems := strays(w.s.Templates)
	for language, set := range newTemplateSets(w.s.Templates, w.marker) {
		for _, sample := range samples() {
			sample.Content.Language = language
			if _, err := set.render("", w.view(sample.Notice, sample.Content, sample.Files)); err != nil {
				problems = append(problems, strings.TrimPrefix(err.Error(), "template: "))
			}
		}
	}
	if len(problems) == 0 {
		return nil
	}
	slices.Sort(problems)
	problems = slices.Compact(problems)
	for i, problem := range problems {
		problems[i] = w.s.Problem("templates", "%s", problem).Error()
	}
	return &settings.Error{Problems: problems}
}

// strays finds templates under a wrong name, which would be passed over in silence.
func strays(folder string) (problems []string) {
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, file fs.DirEntry, err error) error {
		switch extension := path.Ext(name); {
		case err != nil:
			problems = append(problems, err.Error())
		case file.IsDir() && name != "." && file.Name()[0] == '.':
			return fs.SkipDir
		case (extension == ".txt" || extension == ".html") && file.Name()[0] != '.' && builtIn(name) == "":
			problems = append(problems, name+": overrides nothing: name it like en/received.txt, ja/common.txt or layout.html")
		}
		return nil
	})
	return problems
}
