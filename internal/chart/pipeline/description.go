package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	cueerrors "cuelang.org/go/cue/errors"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

const descriptionSchema = "helm_builder/common/description/description.cue"

// CheckDescription validates a chart's description files, from which the library chart renders objects, against their schema.
// The library would ignore a misspelt field. The files are templates, so checking them needs a resource's values.
func (p *Pipeline) CheckDescription(kind *catalog.Kind, resource *object.Object, values map[string]any) error {
	files, err := runTemplates(kind, resource, withDescribe(values, "only"))
	if err != nil {
		return err
	}
	return p.checkDescriptionFiles(kind, files)
}

// runCheckedTemplates is runTemplates and CheckDescription in a single rendering.
func (p *Pipeline) runCheckedTemplates(kind *catalog.Kind, resource *object.Object, values map[string]any) (object.Set, error) {
	objects, err := runTemplates(kind, resource, withDescribe(values, "also"))
	if err != nil {
		// A wrong description can break a template of the library, whose error would not name the field.
		return nil, cmp.Or(p.CheckDescription(kind, resource, values), err)
	}
	err = p.checkDescriptionFiles(kind, objects)
	maps.DeleteFunc(objects, func(_ object.Key, o *object.Object) bool { return isDescription(o) })
	return objects, err
}

func isDescription(o *object.Object) bool {
	return o.GetAPIVersion() == "windlass.dev/v1" && o.GetKind() == "Description"
}

// withDescribe returns a copy of values with the library's value windlass.describe.
func withDescribe(values map[string]any, describe string) map[string]any {
	// The values of a release that was applied as an ordinary chart have no key windlass.
	given, _ := values["windlass"].(map[string]any)
	added := map[string]any{"describe": describe}
	maps.Copy(added, given)
	describing := map[string]any{}
	maps.Copy(describing, values)
	describing["windlass"] = added
	return describing
}

func (p *Pipeline) checkDescriptionFiles(kind *catalog.Kind, files object.Set) error {
	return p.cue.Use(descriptionSchema, func(schema cue.Value) error {
		var all []error
		for _, file := range files.Sorted() {
			if !isDescription(file) || file.Object["spec"] == nil {
				continue
			}
			checked := schema.LookupPath(cue.ParsePath("#File")).Unify(cuecontext.New().Encode(file.Object["spec"]))
			for _, err := range cueerrors.Errors(checked.Validate(cue.Concrete(true))) {
				all = append(all, fmt.Errorf("%s: %s", path.Join(kind.Dir, "templates", file.GetName()), strings.TrimPrefix(err.Error(), "#File.")))
			}
		}
		return errors.Join(all...)
	})
}
