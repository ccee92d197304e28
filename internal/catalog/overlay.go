package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/windlass-operator/windlass"
)

// Open loads the built-in catalog, or with a path that of a watches file on disk. Its charts are looked for beside it,
// and whatever is not there comes from the built-in files.
func Open(watchesPath string) (*Catalog, error) {
	if watchesPath == "" {
		return Load(windlass.Files, "watches.yaml")
	}
	if _, err := os.Stat(watchesPath); err != nil {
		return nil, err
	}
	return Load(overlay{os.DirFS(filepath.Dir(watchesPath)), windlass.Files}, filepath.Base(watchesPath))
}

type overlay struct {
	top, bottom fs.FS
}

func (o overlay) Open(name string) (fs.File, error) {
	file, err := o.top.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return o.bottom.Open(name)
	}
	return file, err
}
