// Package templates holds the text that is built into mailrun.
package templates

import "embed"

// Notices has the folder "notices": a template for each event and language, and the HTML layout they share.
// docs/reference/notices.md says how to override them.
//
//go:embed notices
var Notices embed.FS
