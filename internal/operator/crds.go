package operator

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/windlass-operator/windlass/internal/catalog"
	"github.com/windlass-operator/windlass/internal/object"
)

const (
	managedByLabel   = "app.kubernetes.io/managed-by"
	digestAnnotation = "windlass.dev/hash"
)

// ensureCRDs checks all CRDs before it applies any, so that a cluster which is another operator's stays untouched. It
// creates any that is missing, and updates only those of its own kinds: the others are their processes' to update.
func ensureCRDs(ctx context.Context, restConfig *rest.Config, kinds, own []*catalog.Kind, apply bool) error {
	clientset, err := apiextensionsclient.NewForConfig(restConfig)
	if err != nil {
		return err
	}
	// The schemas are large, and their digests tell enough.
	reader, err := metadata.NewForConfig(restConfig)
	if err != nil {
		return err
	}
	var outdated []*apiextensionsv1.CustomResourceDefinition
	for _, kind := range kinds {
		wanted := kind.CRD()
		object.Annotate(wanted, digestAnnotation, object.Digest(wanted.Spec))
		live, err := reader.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")).Get(ctx, wanted.Name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err) && apply:
		case err != nil:
			return fmt.Errorf("read CRD %s: %w", wanted.Name, err)
		case live.Labels[managedByLabel] != name:
			return fmt.Errorf("CRD %s belongs to another operator (written by: %s), and windlass has changed nothing; "+
				"two operators cannot share these kinds, and deleting a CRD deletes its resources", live.Name, writers(live))
		case !apply || !slices.Contains(own, kind) || live.Annotations[digestAnnotation] == wanted.Annotations[digestAnnotation]:
			continue
		}
		outdated = append(outdated, wanted)
	}
	for _, crd := range outdated {
		if err := applyCRD(ctx, clientset.CustomResourceDefinitions(), crd); err != nil {
			return fmt.Errorf("apply CRD %s: %w", crd.Name, err)
		}
	}
	return nil
}

func applyCRD(ctx context.Context, crds apiextensionsclient.CustomResourceDefinitionInterface, crd *apiextensionsv1.CustomResourceDefinition) error {
	body, err := json.Marshal(crd)
	if err != nil {
		return err
	}
	if _, err := crds.Patch(ctx, crd.Name, types.ApplyPatchType, body, metav1.PatchOptions{FieldManager: name, Force: ptr.To(true)}); err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		live, err := crds.Get(ctx, crd.Name, metav1.GetOptions{})
		return err == nil && apihelpers.IsCRDConditionTrue(live, apiextensionsv1.Established), err
	})
}

func writers(crd *metav1.PartialObjectMetadata) string {
	var names []string
	if release := crd.Annotations["meta.helm.sh/release-name"]; release != "" {
		names = append(names, "Helm release "+release)
	}
	for _, entry := range crd.ManagedFields {
		if entry.Subresource == "" && !slices.Contains(names, entry.Manager) {
			names = append(names, entry.Manager)
		}
	}
	return strings.Join(names, ", ")
}
