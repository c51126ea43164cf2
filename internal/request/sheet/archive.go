package sheet

import (
	"archive/zip"
	"bytes"
	"path"
	"strings"
)

// An archive is a workbook's zip file (ECMA-376 part 2).
type archive struct {
	*zip.Reader
	parts map[string]*zip.File
}

// openArchive adds the sizes that the parts declare to unzipped, and refuses before inflating any.
// archive/zip fails a part that outgrows its declared size.
func openArchive(data []byte, unzipped *uint64) (*archive, error) {
	if bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return nil, explainCompoundFile(data)
	}
	if bytes.Count(data, []byte("PK\x01\x02")) > maxParts {
		return nil, tooLarge(maxParts, "parts in a workbook", "個の内部ファイル")
	}
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	a, size := &archive{r, map[string]*zip.File{}}, *unzipped
	for _, part := range r.File {
		if size += min(part.UncompressedSize64, maxUnzipped+1); size > maxUnzipped {
			return nil, tooLarge(maxUnzipped>>20, "MB when unzipped", "MB、展開後")
		}
		if part.Flags&1 != 0 {
			return nil, encrypted()
		}
		if a.part(part.Name) != nil {
			return nil, errMalformed // programs differ on which of the two counts
		}
		a.parts[partKey(part.Name)] = part
	}
	*unzipped = size
	return a, nil
}

// explainCompoundFile tells apart the two things that come in Office's older container (MS-OFFCRYPTO 2.3.4.4).
func explainCompoundFile(data []byte) error {
	if bytes.Contains(data, []byte("W\x00o\x00r\x00k\x00b\x00o\x00o\x00k\x00")) {
		return otherFormat(".xls")
	}
	return encrypted()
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
	err = scan(part, func(s *scanner) {
		for t := range s.top {
			target := t.get("Target")
			if !strings.HasPrefix(target, "/") {
				target = path.Join(folder, target)
			}
			if part := a.part(target); part != nil && len(links) < maxParts && len(t.get("Id")+t.get("Type")) < 1000 {
				links = append(links, link{t.get("Id"), path.Base(t.get("Type")), partKey(part.Name)})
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
