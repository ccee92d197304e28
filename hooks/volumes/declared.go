package volumes

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

const claimKind = "PersistentVolumeClaim"

// gatherDeclared creates a claim with no owner, or adopts the existing claim.
func gatherDeclared(ctx context.Context, env *hooks.Env, declaration *object.Object, snapshot *hooks.Snapshot) error {
	wanted, err := object.As[corev1.PersistentVolumeClaim](declaration)
	if err != nil {
		return err
	}
	key, block := object.KeyOf(declaration), finding.Dotted(object.Annotation(declaration, annotation.Claim))
	var claim corev1.PersistentVolumeClaim
	found, err := env.Store.Get(ctx, key.Name, &claim)
	if err != nil {
		return err
	}
	hadData := slices.Contains(env.Ledger.Irreplaceable, key.Name)
	if !found && hadData {
		snapshot.Unresolved[key] = fmt.Sprintf("claim %s is gone; restore it, or create an empty one to give up its data", key.Name)
		return nil
	}
	if !found {
		if err := waitForClass(ctx, env, key, wanted, snapshot); err != nil || snapshot.Unresolved[key] != "" {
			return err
		}
		wanted.Annotations = nil
		return env.Store.Save(ctx, wanted)
	}

	hasNoParent := object.ParentOf(&claim) == object.Parent{}
	switch refusal := hooks.Adopt(&claim, declaration); {
	case refusal != "":
		snapshot.Unresolved[key] = fmt.Sprintf("claim %s cannot be used: %s", key.Name, refusal)
		return nil
	case claim.DeletionTimestamp != nil:
		snapshot.Unresolved[key] = fmt.Sprintf("claim %s is being deleted", key.Name)
		return nil
	case hasNoParent:
		if err := env.Store.Save(ctx, &claim); err != nil {
			return err
		}
	}
	if claim.Status.Phase == corev1.ClaimBound && !hadData {
		snapshot.Irreplaceable = append(snapshot.Irreplaceable, key.Name)
	}
	for _, mode := range wanted.Spec.AccessModes {
		if !slices.Contains(claim.Spec.AccessModes, mode) && !slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) {
			snapshot.Findings = append(snapshot.Findings,
				finding.Errorf(block.Child("accessMode"), "claim %s is not %s, and a volume cannot change its mode", key.Name, mode).
					Fix("Set it back. If there is no data yet, delete and purge the resource instead."))
		}
	}
	return updateClaim(ctx, env, block, &claim, wanted, snapshot)
}

// postRenderDeclared takes the declared claims out of the release, and makes pods wait while their claim cannot be used.
func postRenderDeclared(out *hooks.Output, snapshot *hooks.Snapshot) error {
	for _, claim := range out.Objects.Annotated(claimKind, annotation.Claim) {
		out.MoveOutside(claim, claim)
	}
	for _, o := range out.Objects.Filter(object.HasPods) {
		pod, err := snapshot.Pods.Get(o)
		if err != nil {
			return err
		}
		for _, volume := range pod.Spec.Volumes {
			if volume.PersistentVolumeClaim == nil {
				continue
			}
			if reason := snapshot.Unresolved[object.Key{Kind: claimKind, Name: volume.PersistentVolumeClaim.ClaimName}]; reason != "" {
				out.WaitReasons[object.KeyOf(o)] = reason
			}
		}
	}
	return nil
}
