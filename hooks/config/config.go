// Package config writes the files of config Secrets, names each Secret after its content, and points pods at that name.
//
// Old pods therefore keep their old config for as long as they live, and a change restarts only the pods that mount the Secret.
package config

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/configfile"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// Hook writes config files.
type Hook struct {
	Renderer *configfile.Renderer
}

func parseDeclaration(secret *object.Object, file string) (*configfile.Declaration, error) {
	text, _, _ := unstructured.NestedString(secret.Object, "stringData", file)
	declaration, err := configfile.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("the layers of %s in Secret %s: %w", file, secret.GetName(), err)
	}
	return declaration, nil
}

// Gather reads the Secrets and ConfigMaps that options take their values from.
func (Hook) Gather(ctx context.Context, env *hooks.Env, objects object.Set, snapshot *hooks.Snapshot) error {
	snapshot.HideSecrets = env.HideSecrets
	for _, secret := range objects.Annotated("Secret", annotation.Config) {
		for _, file := range object.AnnotationList(secret, annotation.Layered) {
			declaration, err := parseDeclaration(secret, file)
			if err != nil {
				return err
			}
			for _, reference := range declaration.References() {
				if env.HideSecrets && !reference.Public {
					continue
				}
				data, _, err := snapshot.Read(ctx, env.Store, keyOf(reference))
				if err != nil {
					return err
				}
				if !reference.Public {
					snapshot.Sensitive = append(snapshot.Sensitive, string(data[reference.Key]))
				}
			}
		}
	}
	return nil
}

// PostRender writes the files. If a referenced value is missing, the file is still checked, and its Secret waits.
func (h Hook) PostRender(out *hooks.Output, snapshot *hooks.Snapshot) error {
	renamed := map[object.Key]string{}
	for _, secret := range out.Objects.Annotated("Secret", annotation.Config) {
		key := object.KeyOf(secret)
		waitReason, err := h.writeFiles(secret, out, snapshot)
		if err != nil {
			return err
		}
		content := []any{secret.Object["stringData"]}
		// The digest covers stringData, and data only if the Secret has data. This rule must not change, because a new name
		// restarts the pods.
		if data := secret.Object["data"]; data != nil {
			content = append(content, data)
		}
		renamed[key] = key.Name + "-" + object.Digest(content...)
		secret.SetName(renamed[key])
		secret.Object["immutable"] = true
		object.Annotate(secret, annotation.Config, key.Name)
		delete(out.Objects, key)
		out.Objects[object.KeyOf(secret)] = secret
		if waitReason != "" {
			out.WaitReasons[object.KeyOf(secret)] = waitReason
		}
	}
	// Several files may be made from one block of the spec.
	out.Findings = out.Findings.Unique()
	for _, o := range out.Objects {
		err := snapshot.Pods.Edit(o, func(pod *corev1.PodTemplateSpec) {
			for _, reference := range object.References(&pod.Spec) {
				if name, ok := renamed[reference.Key]; ok {
					*reference.Name = name
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (h Hook) writeFiles(secret *object.Object, out *hooks.Output, snapshot *hooks.Snapshot) (waitReason string, err error) {
	files := map[string]configfile.File{}
	for _, name := range object.AnnotationList(secret, annotation.Layered) {
		declaration, err := parseDeclaration(secret, name)
		if err != nil {
			return "", err
		}
		if declaration.Format == configfile.Oslo && declaration.HasUserOptions() {
			if declaration.Mounts, err = mountsBeside(object.KeyOf(secret), out.Objects, snapshot.Pods); err != nil {
				return "", err
			}
		}
		values := map[configfile.SecretRef]configfile.Value{}
		for _, reference := range declaration.References() {
			var reason string
			if values[reference], reason = resolve(reference, snapshot); waitReason == "" {
				waitReason = reason
			}
		}
		file, findings, err := h.Renderer.Render(declaration, values)
		if err != nil {
			return "", fmt.Errorf("write %s: %w", name, err)
		}
		out.Findings = append(out.Findings, findings...)
		maskSecretOptions(file, snapshot)
		files[name] = file
		if err := unstructured.SetNestedField(secret.Object, file.Text, "stringData", name); err != nil {
			return "", err
		}
	}
	out.Files[secret.GetName()] = files
	return waitReason, nil
}

// maskSecretOptions covers the secret options that the spec gives in plain text, which a Job's log may quote.
func maskSecretOptions(file configfile.File, snapshot *hooks.Snapshot) {
	for _, option := range file.Options {
		if option.Secret && file.Format != configfile.Text {
			snapshot.Sensitive = append(snapshot.Sensitive, option.Value)
		}
	}
}

func keyOf(reference configfile.SecretRef) object.Key {
	return object.Key{Kind: reference.Kind(), Name: reference.Name}
}

// resolve returns a reference's value, or a placeholder and the reason why the value is missing.
func resolve(reference configfile.SecretRef, snapshot *hooks.Snapshot) (value configfile.Value, waitReason string) {
	key := keyOf(reference)
	data, exists := snapshot.Data[key]
	text, hasKey := data[reference.Key]
	switch {
	case snapshot.HideSecrets && !reference.Public:
	case snapshot.Unresolved[key] != "":
		waitReason = snapshot.Unresolved[key]
	case hasKey:
		return configfile.Value{Text: string(text)}, ""
	case exists:
		waitReason = fmt.Sprintf("%s has no key %s", key, reference.Key)
	case !snapshot.Offline:
		waitReason = fmt.Sprintf("%s does not exist", key)
	}
	return configfile.Value{Text: hooks.Placeholder, Placeholder: true}, waitReason
}
