package configfile

import (
	"errors"
	"io/fs"

	"github.com/windlass-operator/windlass/internal/configfile/layer"
	"github.com/windlass-operator/windlass/internal/finding"
)

// Value is the value of a SecretRef.
type Value struct {
	Text        string
	Placeholder bool
}

// Option is the value of one option in a File.
type Option = layer.Option

// File is a finished config file.
type File struct {
	Text    string
	Options map[string]Option
}

// Renderer writes config files.
type Renderer struct{ fsys fs.FS }

// NewRenderer returns a Renderer for a file system that is laid out as the repository.
func NewRenderer(fsys fs.FS) *Renderer { return &Renderer{fsys: fsys} }

// Render writes the declared file.
func (r *Renderer) Render(*Declaration, map[SecretRef]Value) (File, finding.List, error) {
	return File{}, nil, errors.New("no format is implemented")
}

// ReadOptions reads back a file that Render wrote.
func ReadOptions(_, _ string) map[string]string { return nil }
