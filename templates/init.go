package templates

import "embed"

// Init has the folder "init": what `mailrun init` writes. Actions are set off by « and », since shells use braces.
//
//go:embed init
var Init embed.FS
