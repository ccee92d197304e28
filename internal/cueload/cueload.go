// Package cueload evaluates the project's CUE files from any file system.
package cueload

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"
)

const module = "github.com/windlass-operator/windlass/"

// Dir returns the folder of a package, and whether it is one of this module.
func Dir(importPath string) (dir string, ours bool) { return strings.CutPrefix(importPath, module) }

// File evaluates one file, with the packages of this module that it imports.
//
// Each call has a context of its own. A context is not safe for concurrent use and keeps all that was ever
// evaluated in it, so a long-running caller must not hold on to the value.
func File(fsys fs.FS, name string) (cue.Value, error) {
	builder := build.NewContext()
	var load build.LoadFunc
	load = func(pos token.Pos, importPath string) *build.Instance {
		dir, ours := Dir(importPath)
		if !ours {
			return nil
		}
		instance := builder.NewInstance(dir, load)
		instance.ImportPath = importPath
		names, _ := fs.Glob(fsys, path.Join(dir, "*.cue"))
		if err := addFiles(instance, fsys, names...); err != nil {
			instance.ReportError(errors.Wrapf(err, pos, "import %s", dir))
		}
		return instance
	}

	instance := builder.NewInstance(path.Dir(name), load)
	if err := addFiles(instance, fsys, name); err != nil {
		return cue.Value{}, err
	}
	value := cuecontext.New().BuildInstance(instance)
	if err := value.Err(); err != nil {
		return cue.Value{}, fmt.Errorf("%s: %s", name, errors.Details(err, nil))
	}
	return value, nil
}

func addFiles(instance *build.Instance, fsys fs.FS, names ...string) error {
	for _, name := range names {
		source, err := fs.ReadFile(fsys, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(name, source, parser.ParseComments)
		if err != nil {
			return err
		}
		if err := instance.AddSyntax(file); err != nil {
			return err
		}
	}
	return instance.Complete()
}
