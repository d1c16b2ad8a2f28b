// Package experiments holds the shipped manifests, so that the binary needs no clone.
package experiments

import "embed"

// FS holds the paper's manifests, and the others under extra.
//
//go:embed *.toml extra/*.toml
var FS embed.FS
