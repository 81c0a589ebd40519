// Package migrations has Intact's database schema as numbered SQL files.
// A released file is never edited; a change to the schema is a new file.
//
// The package is the application's own, and no API for other programs.
package migrations

import "embed"

// Files are the migrations, in goose's format.
//
//go:embed *.sql
var Files embed.FS
