package credentials

import (
	"bytes"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// The further keys of a Secret with annotation.StagedFor. previousKey has one password on each line.
const (
	nextKey     = "next"
	previousKey = "previous"
)

// clientsRecheck is the time between two looks at the clients' config files, which belong to other resources and so are not watched.
const clientsRecheck = time.Minute

// fillStagedPassword rotates a password that a server and its clients cannot change at the same moment. The server accepts the
// next password before any client has it.
func fillStagedPassword(ctx context.Context, env *hooks.Env, declaration *object.Object, secret *corev1.Secret, snapshot *hooks.Snapshot) error {
	key, data := object.Annotation(declaration, annotation.Password), secret.Data
	wanted := intAnnotation(declaration, annotation.Generation)
	// Without a next password, the server accepts only the current password, which must then stay.
	if Generation(secret) < wanted && len(data[nextKey]) > 0 {
		data[previousKey] = slices.Concat(data[previousKey], bytes.TrimSuffix(data[key], []byte("\n")), []byte("\n"))
		data[key], data[nextKey] = data[nextKey], nil
	}
	setGeneration(secret, wanted)
	if len(data[nextKey]) == 0 {
		data[nextKey] = randomSecret(0)
	}
	snapshot.Sensitive = append(snapshot.Sensitive, string(data[nextKey]))
	if err := fillPassword(declaration, secret, snapshot); err != nil || len(data[previousKey]) == 0 {
		return err
	}

	var configs corev1.SecretList
	clients := map[string]string{object.ParentPluralLabel: object.Annotation(declaration, annotation.StagedFor), object.ComponentLabel: "config"}
	if err := env.Store.List(ctx, clients, &configs); err != nil {
		return err
	}
	if slices.ContainsFunc(configs.Items, func(config corev1.Secret) bool { return !contains(&config, data[key]) }) {
		snapshot.Alarm.Set(env.Now.Add(clientsRecheck))
	} else {
		delete(data, previousKey)
	}
	return nil
}

func contains(config *corev1.Secret, password []byte) bool {
	for _, file := range config.Data {
		if bytes.Contains(file, bytes.TrimSpace(password)) {
			return true
		}
	}
	return false
}
