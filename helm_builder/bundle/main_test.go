package main

import (
	"regexp"
	"slices"
	"testing"

	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"
	"github.com/operator-framework/api/pkg/validation/errors"

	"github.com/windlass-operator/windlass/internal/testkit"
)

var sample = release{Version: "v1.2.3-rc.1", Image: "registry.example/openstack/windlass:1.2.3-rc.1"}

func written(t *testing.T) *manifests.Bundle {
	t.Helper()
	dir := t.TempDir()
	testkit.Must(t, write(sample, dir))
	bundle, err := manifests.GetBundleFromDir(dir)
	testkit.Must(t, err)
	return bundle
}

// A rule cannot name a version, so the right to write Events is taken for a use of their old API.
var onlyEvents = regexp.MustCompile(`Migrate the API\(s\) for events: \([^)]*\)$`)

// complaints has the errors and warnings of every validator that needs no network.
func complaints(bundle *manifests.Bundle) (found []string) {
	validators := append(slices.Clone(validation.DefaultBundleValidators), validation.ObjectValidator, validation.OperatorHubV2Validator,
		validation.StandardCapabilitiesValidator, validation.StandardCategoriesValidator, validation.AlphaDeprecatedAPIsValidator,
		validation.GoodPracticesValidator)
	for _, result := range validators.Validate(bundle.ObjectsToValidate()...) {
		for _, fault := range append(result.Errors, result.Warnings...) {
			if fault.Level != errors.LevelWarn || !onlyEvents.MatchString(fault.Detail) {
				found = append(found, fault.Error())
			}
		}
	}
	return found
}

func TestTheValidatorsPassTheBundle(t *testing.T) {
	bundle := written(t)
	testkit.Equal(t, "complaints", complaints(bundle), nil)
	if len(bundle.Objects) != 2 || bundle.Size >= 100<<10 {
		t.Errorf("the bundle has %d objects in %d bytes, want the CSV and one CRD in under 100 KiB", len(bundle.Objects), bundle.Size)
	}
	t.Logf("%d bytes", bundle.Size)

	initial := testkit.Object(t, bundle.CSV.Annotations["operatorframework.io/initialization-resource"])
	crd := bundle.V1CRDs[0].Spec
	testkit.Equal(t, "the initialization resource", initial.GetAPIVersion()+" "+initial.GetKind(), crd.Group+"/v1 "+crd.Names.Kind)

	bundle.V1CRDs = nil
	testkit.Says(t, complaints(bundle), "not found in bundle")
}

func TestBadArgumentsAreRefused(t *testing.T) {
	for r, want := range map[release]string{
		{"dev", sample.Image}:         `--version: "dev"`,
		{"1.2.3+dirty", sample.Image}: `--version: "1.2.3+dirty"`,
		{"1.2.3", "windlass"}:         `--image: "windlass"`,
	} {
		_, err := render(r)
		testkit.Says(t, err, want)
	}
}
