package configfile

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"

	"k8s.io/utils/lru"

	"github.com/windlass-operator/windlass/internal/configfile/layer"
	"github.com/windlass-operator/windlass/internal/configfile/mariadb"
	"github.com/windlass-operator/windlass/internal/configfile/oslo"
	"github.com/windlass-operator/windlass/internal/configfile/policy"
	"github.com/windlass-operator/windlass/internal/configfile/schema"
	"github.com/windlass-operator/windlass/internal/finding"
)

// cachedFiles is more than the config files of one cloud.
const cachedFiles = 64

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
	results *lru.Cache
	// schemas has a *schema.Schema for each file of fsys that has been read.
	schemas sync.Map
}

type result struct {
	text     string
	findings finding.List
}

// NewRenderer returns a Renderer for a file system that is laid out as the repository and does not change.
func NewRenderer(fsys fs.FS) *Renderer { return &Renderer{fsys: fsys, results: lru.New(cachedFiles)} }

// Render writes the declared file. values must have each of d.References.
//
// When the findings hold a fault, the file lacks what is faulty and must not be deployed. An error is a fault of the
// chart. Neither holds a secret value.
func (r *Renderer) Render(d *Declaration, values map[SecretRef]Value) (File, finding.List, error) {
	key, err := cacheKey(d, values)
	if err != nil {
		return File{}, nil, err
	}
	cached, _ := r.results.Get(key)
	done, found := cached.(result)
	if !found {
		if done.text, done.findings, err = r.render(d, values); err != nil {
			return File{}, nil, err
		}
		r.results.Add(key, done)
	}
	return Read(d.Format, done.text), slices.Clone(done.findings), nil
}

func cacheKey(d *Declaration, values map[SecretRef]Value) (key [sha256.Size]byte, err error) {
	inputs, err := json.Marshal(d)
	if err != nil {
		return key, err
	}
	for _, ref := range d.References() {
		value, found := values[ref]
		if !found {
			return key, fmt.Errorf("no value was given for key %s of %s %s", ref.Key, ref.Kind(), ref.Name)
		}
		inputs = fmt.Appendf(inputs, "%q%t", value.Text, value.Placeholder)
	}
	return sha256.Sum256(inputs), nil
}

func (r *Renderer) render(d *Declaration, values map[SecretRef]Value) (string, finding.List, error) {
	known, err := r.schema(d.Schema)
	if err != nil {
		return "", nil, err
	}
	if d.Format == Policy {
		text, findings := policy.Render(known, finding.Dotted(d.User.Path), d.User.Options)
		return text, findings, nil
	}

	chart, err := layer.LoadChart(r.fsys, d.Chart)
	if err != nil {
		return "", nil, err
	}
	user, userFindings := d.userSettings(values)
	var given map[string]any
	if d.Format == MariaDB {
		given = mariadb.Given(user)
	}
	base, inputFindings, err := d.chartBase(chart, values, given)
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
		text, findings, err = oslo.Render(known, base, user)
	}
	return text, slices.Concat(inputFindings, userFindings, findings), err
}

func (r *Renderer) schema(name string) (*schema.Schema, error) {
	if name == "" {
		return schema.New(), nil
	}
	cached, _ := r.schemas.Load(name)
	if known, found := cached.(*schema.Schema); found {
		return known, nil
	}
	file := path.Join("helm_builder/options", name+".cue")
	source, err := fs.ReadFile(r.fsys, file)
	if beside, _ := fs.ReadDir(r.fsys, path.Dir(file)); err != nil && len(beside) == 1 && beside[0].Name() == "source.yaml" {
		return &schema.Schema{Options: map[string]schema.Option{}, Removed: map[string]string{}, Unread: true}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("schema %s: %w", name, err)
	}
	known, err := schema.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("schema %s: %w", name, err)
	}
	r.schemas.Store(name, known)
	return known, nil
}

// Read reads back a file that Render wrote. The file itself tells which of its options are secret.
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

// ReadOptions gives the values of Read, secret ones included.
func ReadOptions(format, text string) map[string]string {
	values := map[string]string{}
	for key, option := range Read(format, text).Options {
		values[key] = option.Value
	}
	return values
}
