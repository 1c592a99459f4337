// Package assets holds the files that are built into the program.
package assets

import (
	"bytes"
	"embed"
	"io/fs"
)

//go:embed openapi
var openapi embed.FS

// Controller is the built-in OpenAPI description of the controller, in YAML,
// for instances that serve none. Its paths are in plain AWX's layout.
var Controller = bytes.Join([][]byte{
	indented("openapi/head.yaml", ""),
	[]byte("  schemas:\n"), indented("openapi/schemas.yaml", "    "),
	[]byte("paths:\n"), indented("openapi/paths/*.yaml", "  "),
}, nil)

// indented joins the files that match a pattern, as the value of a YAML key.
func indented(pattern, indent string) []byte {
	var text []byte
	names, _ := fs.Glob(openapi, pattern) // fixed patterns, on embedded files
	for _, name := range names {
		data, _ := openapi.ReadFile(name)
		for line := range bytes.Lines(data) {
			text = append(append(text, indent...), line...)
		}
	}
	return text
}
