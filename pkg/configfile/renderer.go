package configfile

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/configfile/cueload"
	"github.com/windlass-operator/windlass/pkg/configfile/layer"
	"github.com/windlass-operator/windlass/pkg/configfile/mariadb"
	"github.com/windlass-operator/windlass/pkg/configfile/optionschema"
	"github.com/windlass-operator/windlass/pkg/configfile/oslo"
	"github.com/windlass-operator/windlass/pkg/configfile/policy"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// cachedFiles exceeds the number of config files in one cloud, not counting the per-node files.
const cachedFiles = 256

// Value is the value of a SecretRef.
type Value struct {
	Text string
	// Placeholder says that the value is not known. Text is written in its place, unchecked.
	Placeholder bool
}

// Option is the value of one option in a File.
type Option = layer.Option

// File is a finished config file.
type File struct {
	Format, Text string
	// Options has the file's content by "section.option", or for a policy by rule name.
	Options map[string]Option
}

// Renderer writes config files. It is safe for concurrent use.
type Renderer struct {
	fsys    fs.FS
	charts  *cueload.Loader
	results object.DigestCache[result]
	schemas object.DigestCache[*optionschema.Schema]
	names   func() (*optionschema.Names, error)
}

type result struct {
	text     string
	findings finding.List
}

// NewRenderer returns a Renderer for a file system that is laid out as the repository and does not change.
func NewRenderer(fsys fs.FS) *Renderer {
	return &Renderer{
		fsys: fsys, charts: cueload.NewLoader(fsys), results: object.NewDigestCache[result](cachedFiles),
		schemas: object.NewDigestCache[*optionschema.Schema](cachedFiles),
		names: sync.OnceValues(func() (*optionschema.Names, error) {
			return optionschema.ReadNames(fsys, optionschema.AllSchemas)
		}),
	}
}

// Render writes the declared file. values must have each of d.References.
//
// The file has every option that can be written, even one with an error, since the error may be about a value that already
// runs. A returned error means a bug in the chart. Neither it nor a finding contains a secret value.
func (r *Renderer) Render(d *Declaration, values map[SecretRef]Value) (File, finding.List, error) {
	var used []string
	for _, ref := range d.References() {
		value, found := values[ref]
		if !found {
			return File{}, nil, fmt.Errorf("no value was given for key %s of %s %s", ref.Key, ref.Kind(), ref.Name)
		}
		// Quote the text, because JSON would give all invalid UTF-8 bytes the same cache key.
		used = append(used, fmt.Sprintf("%q%t", value.Text, value.Placeholder))
	}
	done, err := r.results.Get(func() (done result, err error) {
		done.text, done.findings, err = r.render(d, values)
		return done, err
	}, d, used)
	if err != nil {
		return File{}, nil, err
	}
	return Read(d.Format, done.text), slices.Clone(done.findings), nil
}

func (r *Renderer) render(d *Declaration, values map[SecretRef]Value) (string, finding.List, error) {
	known, err := r.schemas.Get(func() (*optionschema.Schema, error) { return r.readSchema(d.Schema) }, d.Schema)
	if err != nil {
		return "", nil, fmt.Errorf("schema %s: %w", d.Schema, err)
	}
	if d.Format == Policy {
		text, findings := policy.Render(known, finding.Dotted(d.User.Path), d.User.Options, d.Role)
		return text, findings, nil
	}

	user, userFindings := d.userSettings(values)
	given := oslo.Given(user)
	if d.Format == MariaDB {
		given = mariadb.Given(user)
	}
	var base layer.Base
	var inputFindings finding.List
	err = layer.UseChart(r.charts, d.Chart, func(chart *layer.Chart) (err error) {
		base, inputFindings, err = d.chartBase(chart, values, given)
		return err
	})
	if err != nil {
		return "", nil, err
	}
	var text string
	var findings finding.List
	switch d.Format {
	case Text:
		text = base.Text
	case MariaDB:
		text, findings, err = mariadb.Render(base, user)
	default:
		var settings []layer.Setting
		text, settings, findings, err = oslo.File{Known: known, Base: base, User: user, OwnImage: d.OwnImage}.Render()
		if err == nil && len(user) > 0 {
			findings, err = r.addChecks(d, settings, findings)
		}
	}
	return text, slices.Concat(inputFindings, userFindings, findings), err
}

func (r *Renderer) readSchema(name string) (*optionschema.Schema, error) {
	if name == "" {
		return optionschema.New(), nil
	}
	file := path.Join("helm_builder/options", name+".cue")
	source, err := fs.ReadFile(r.fsys, file)
	// A folder with only source.yaml belongs to a service whose schemas have not been generated yet.
	if beside, _ := fs.ReadDir(r.fsys, path.Dir(file)); err != nil && len(beside) == 1 && beside[0].Name() == "source.yaml" {
		return &optionschema.Schema{NotGenerated: true}, nil
	}
	if err != nil {
		return nil, err
	}
	known, err := optionschema.Parse(source)
	if err == nil {
		known.Others = r.names
	}
	return known, err
}

// Read reads back a file that Render wrote. Comments in the file mark the secret options.
func Read(format, text string) File {
	file := File{Format: format, Text: text}
	switch format {
	case Oslo:
		file.Options = oslo.Read(text)
	case Policy:
		file.Options = policy.Read(text)
	case MariaDB:
		file.Options = mariadb.Read(text)
	case Text:
		file.Options = map[string]Option{"content": {Value: text, Secret: true}}
	}
	return file
}
