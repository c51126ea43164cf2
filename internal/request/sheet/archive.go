package sheet

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"path"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
)

var errMalformed = errors.New("malformed workbook")

// An archive is a workbook's zip file (ECMA-376 part 2).
type archive struct {
	*zip.Reader
	ctx   context.Context // ends any walk through a part
	parts map[string]*zip.File
}

// openArchive adds the sizes that the parts declare to unzipped, and refuses before inflating any.
// archive/zip fails a part that outgrows its declared size.
func openArchive(ctx context.Context, data []byte, unzipped *uint64) (*archive, error) {
	if bytes.Count(data, []byte("PK\x01\x02")) > maxParts {
		return nil, tooLarge(catalog.SheetLimitParts, maxParts)
	}
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	a := &archive{Reader: r, ctx: ctx, parts: map[string]*zip.File{}}
	size := *unzipped
	for _, part := range r.File {
		size += min(part.UncompressedSize64, maxUnzipped+1)
		if size > maxUnzipped {
			return nil, tooLarge(catalog.SheetLimitUnzipped, maxUnzipped>>20)
		}
		if part.Flags&1 != 0 {
			return nil, catalog.SheetPassword
		}
		if a.part(part.Name) != nil {
			return nil, errMalformed // programs differ on which of the two counts
		}
		a.parts[partKey(part.Name)] = part
	}
	*unzipped = size
	return a, nil
}

// scan walks the XML of a part.
func (a *archive) scan(part *zip.File, walk func(*xmlscan.Scanner)) error {
	if part == nil {
		return errMalformed
	}
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	return xmlscan.Scan(a.ctx, r, walk)
}

func (a *archive) part(name string) *zip.File { return a.parts[partKey(name)] }

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// A link leads from one part to another.
type link struct{ id, kind, target string }

// links returns the relationships of the part named from, or of the whole archive if from is "".
func (a *archive) links(from string) (links []link, err error) {
	folder, name := path.Split(from)
	part := a.part(folder + "_rels/" + name + ".rels")
	if part == nil {
		return nil, nil
	}
	err = a.scan(part, func(s *xmlscan.Scanner) {
		for t := range s.Top {
			target := t.Get("Target")
			if !strings.HasPrefix(target, "/") {
				target = path.Join(folder, target)
			}
			if part := a.part(target); part != nil && len(links) < maxParts && len(t.Get("Id")+t.Get("Type")) < 1000 {
				links = append(links, link{strings.Clone(t.Get("Id")), strings.Clone(path.Base(t.Get("Type"))), partKey(part.Name)})
			}
		}
	})
	return links, err
}

func target(links []link, kind string) string {
	for _, l := range links {
		if l.kind == kind {
			return l.target
		}
	}
	return ""
}
