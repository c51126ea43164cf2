package parse

import (
	"image"
	_ "image/gif" // The formats whose size is read.
	_ "image/jpeg"
	_ "image/png"
	"slices"
	"strings"
)

// pasted is a picture among somebody's own words.
type pasted struct {
	id    string
	width int // as shown, in pixels, or 0 if it is shown at its own size
	// introduced is set if the words lead up to it or go on below it, as they do not for the logo in a signature.
	introduced bool
}

func pastedPictures(own []line) (found []pasted) {
	if !slices.ContainsFunc(own, func(l line) bool { return l.kind == picture }) {
		return nil
	}
	lastSignOff := -1
	for i, l := range own {
		if isSignOff(l.words()) {
			lastSignOff = i
		}
	}
	above := ""
	for i, l := range own {
		if l.kind == picture {
			found = append(found, pasted{l.text, l.width, above != "" && i < lastSignOff || leadsToPicture(above)})
		} else if l.hasWords() {
			above = l.words()
		}
	}
	return found
}

func leadsToPicture(words string) bool {
	const longest = 300
	return len(words) <= longest && (hasAnySuffix(words, ":", "：", "↓") ||
		containsAny(strings.ToLower(words), "screenshot", "below", "picture", "photo", "image", "receipt", "画面", "画像", "写真", "スクショ",
			"スクリーンショット", "キャプチャ", "以下", "下記", "領収書"))
}

// isScreenshot tells a screenshot or a scan from a logo, a banner or an icon, by its size on the page. One that the
// words do not introduce must be larger, since that is where logos stand.
func (p pasted) isScreenshot(file File) bool {
	size, _, err := image.DecodeConfig(file.Open())
	if err != nil || size.Width == 0 {
		return false
	}
	width := size.Width
	height := size.Height
	if p.width > 0 {
		width, height = p.width, size.Height*p.width/size.Width
	}
	if p.introduced {
		return width >= 120 && height >= 40
	}
	return width >= 200 && height >= 200 || width >= 300 && height >= 160 && width <= 3*height
}

// doubtfulPictures names the pictures that are left out for their size, though the words lead up to them.
func doubtfulPictures(files []attachment, pictures []pasted) (names []string) {
	introduced := map[string]pasted{}
	for _, p := range pictures {
		if p.introduced {
			introduced[p.id] = p
		}
	}
	for _, file := range files {
		if p, found := introduced[file.pictureID]; found && file.Size <= maxLogoBytes && !p.isScreenshot(file.File) {
			names = append(names, safeName(file.Name))
		}
	}
	return names
}
