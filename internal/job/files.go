package job

import (
	"io"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/unzip"
)

// Attachment is a file that comes with a request or a reply. The engine opens and stores it.
type Attachment struct {
	Name string
	Size int64
	Open func() (io.Reader, error)
	// Embedded marks a picture shown in a mail's text, which may be no more than a logo.
	Embedded bool
}

// Distinct renames files so that no two in one mail share a name.
func Distinct(files []queue.File) []queue.File {
	for i, name := range parse.SafeNames(fileNames(files)) {
		files[i].Name = name
	}
	return files
}

// namesake returns the position of the file with the same name as another, or -1.
func namesake(files []queue.File, other queue.File) int {
	return slices.IndexFunc(files, func(file queue.File) bool { return strings.EqualFold(file.Name, other.Name) })
}

// withNamesakes returns earlier files with later ones added, each in place of its namesake if it has one.
func withNamesakes(earlier, later []queue.File) []queue.File {
	files := slices.Clone(earlier)
	for _, file := range later {
		if at := namesake(files, file); at >= 0 {
			files[at] = file
		} else {
			files = append(files, file)
		}
	}
	return files
}

// contents identifies files whatever their names and order.
func contents(files []queue.File) []string {
	sums := make([]string, len(files))
	for i, file := range files {
		sums[i] = file.SHA256
	}
	slices.Sort(sums)
	return sums
}

// refusedZips returns the zips among files if the process unpacks zips, since it then keeps only those it could not.
func (j *Job) refusedZips(files []queue.File) []queue.File {
	return slices.DeleteFunc(slices.Clone(files), func(file queue.File) bool { return !j.Spec.Unpack || !unzip.Is(file.Name) })
}

// withoutRefusedZip returns the job's files, less a lone refused zip if files have been sent in its place.
func (j *Job) withoutRefusedZip(sent []queue.File) []queue.File {
	zips := j.refusedZips(j.Files)
	if len(sent) == 0 || len(zips) != 1 {
		return j.Files
	}
	return slices.DeleteFunc(slices.Clone(j.Files), func(file queue.File) bool { return file.Name == zips[0].Name })
}
