package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/controller/backup"
	"github.com/windlass-operator/windlass/internal/follow"
	"github.com/windlass-operator/windlass/internal/object"
	"github.com/windlass-operator/windlass/internal/status"
)

func newBackup() *cobra.Command {
	command := &cobra.Command{Use: "backup", Short: "Take, list and restore the backups of a MySQLService", Args: cobra.NoArgs}
	command.RunE = func(*cobra.Command, []string) error { return usageErrorf("give now, list or restore") }
	command.AddCommand(newBackupNow(), newBackupList(), newBackupRestore())
	return command
}

func newBackupNow() *cobra.Command {
	command := &cobra.Command{
		Use:     "now SERVICE",
		Short:   "Take a backup, and wait until it is good",
		Example: "  windlass backup now keystone-keystone -n openstack",
		Args:    cobra.ExactArgs(1),
	}
	target := addCloudFlags(command)
	timeout := command.Flags().Duration("timeout", 0, "give up waiting after this time (default never)")
	command.RunE = func(command *cobra.Command, args []string) error {
		c, err := target.openService(command.Context(), args[0])
		if err != nil {
			return err
		}
		request := backup.New(backup.Kind, c.name)
		if err := c.create(command.Context(), request); err != nil {
			return err
		}
		id, err := c.await(command, request, *timeout)
		if err == nil {
			say(command.OutOrStdout(), "Backup %s is good.", id)
		}
		return err
	}
	return command
}

func newBackupList() *cobra.Command {
	command := &cobra.Command{
		Use:     "list SERVICE",
		Short:   "List the good backups that a MySQLService has taken",
		Example: "  windlass backup list keystone-keystone -n openstack",
		Args:    cobra.ExactArgs(1),
	}
	target := addCloudFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		c, err := target.open([]string{backup.ServiceKind, args[0]})
		if err != nil {
			return err
		}
		entries, err := backup.Index(command.Context(), c.store(), c.name)
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			say(command.OutOrStdout(), "%s %s has no backup in namespace %s.", c.kind.Name, c.name, c.namespace)
			return nil
		}
		return printBackups(command.OutOrStdout(), entries)
	}
	return command
}

func printBackups(out io.Writer, entries []backup.Entry) error {
	table, word := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), map[bool]string{true: "yes", false: "no"}
	_, _ = fmt.Fprintln(table, "ID\tTAKEN\tKIB\tVOLUME\tBUCKET\tVERIFIED\tSCHEMAS")
	for _, e := range entries {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\t%s\t", e.ID, e.TakenAt, (e.Bytes+1023)/1024, word[e.Local], word[e.Uploaded], word[e.Verified])
		say(table, "%s", strings.Join(e.Schemas, ","))
	}
	return table.Flush()
}

// restoreFlags are the fields of a MySQLRestore.
type restoreFlags struct {
	from, database, identityFile string
	dataOnly                     bool
}

func newBackupRestore() *cobra.Command {
	command := &cobra.Command{
		Use:   "restore SERVICE (ID | latest)",
		Short: "Replace a MySQLService's schemas, and their services' keys and release, with a backup's",
		Example: `  windlass backup restore keystone-keystone latest -n openstack
  windlass backup restore keystone-keystone latest -n new --from openstack/keystone-keystone --identity key.txt`,
		Args: cobra.ExactArgs(2),
	}
	target, flags, f := addCloudFlags(command), command.Flags(), &restoreFlags{}
	flags.StringVar(&f.from, "from", "", "[NAMESPACE/]NAME of the service that took the backup (default the same)")
	flags.StringVar(&f.database, "database", "", "the one schema to restore (default all)")
	flags.StringVar(&f.identityFile, "identity", "", "file with the age identity, which is in a Secret until the restore has finished")
	flags.BoolVar(&f.dataOnly, "data-only", false, "leave the services' keys and ledgers as they are")
	yes := flags.Bool("yes", false, "do not ask")
	timeout := flags.Duration("timeout", 0, "give up waiting after this time (default never)")
	command.RunE = func(command *cobra.Command, args []string) error {
		c, err := target.openService(command.Context(), args[0])
		if err != nil {
			return err
		}
		if !*yes {
			schemas := "every schema of the backup, whichever service uses it"
			if f.database != "" {
				schemas = "schema " + f.database
			}
			say(command.OutOrStdout(), "A restore into %s %s in namespace %s drops what was written since the backup, in %s.", c.kind.Name, c.name, c.namespace, schemas)
			if err := confirm(command, c.name); err != nil {
				return fmt.Errorf("nothing was restored: %w", err)
			}
		}
		return c.restore(command, f.resource(c.name, args[1]), f.identityFile, *timeout)
	}
	return command
}

func (f *restoreFlags) resource(service, id string) *object.Object {
	request := backup.New(backup.RestoreKind, service)
	spec := request.Object["spec"].(map[string]any)
	spec["backup"], spec["dataOnly"] = id, f.dataOnly
	if f.database != "" {
		spec["database"] = f.database
	}
	if namespace, name, both := strings.Cut(f.from, "/"); both {
		spec["from"] = map[string]any{"namespace": namespace, "name": name}
	} else if f.from != "" {
		spec["from"] = map[string]any{"name": f.from}
	}
	return request
}

func (c *cloud) restore(command *cobra.Command, request *object.Object, identityFile string, timeout time.Duration) error {
	ctx, secret := command.Context(), &corev1.Secret{}
	if identityFile != "" {
		identity, err := os.ReadFile(identityFile)
		if err != nil {
			return err
		}
		secret.Name, secret.Data = c.name+"-identity-"+object.Digest(time.Now()), map[string][]byte{backup.IdentityKey: identity}
		request.Object["spec"].(map[string]any)["identityRef"] = map[string]any{"name": secret.Name}
	}
	err := c.create(ctx, request)
	if err == nil && identityFile != "" {
		secret.OwnerReferences = object.OwnedBy(request)
		err = c.store().Save(ctx, secret)
	}
	if err != nil {
		return err
	}
	id, err := c.await(command, request, timeout)
	if err != nil {
		return err
	}
	say(command.OutOrStdout(), "Backup %s is restored. Its services are starting, and windlass status shows them.", id)
	if identityFile == "" {
		return nil
	}
	return c.client.Delete(ctx, secret)
}

func (f *cloudFlags) openService(ctx context.Context, name string) (*cloud, error) {
	c, err := f.open([]string{backup.ServiceKind, name})
	if err != nil {
		return nil, err
	}
	service := &object.Object{}
	service.SetGroupVersionKind(c.kind.GVK())
	found, err := c.store().Get(ctx, name, service)
	if err == nil && !found {
		err = fmt.Errorf("there is no %s %s in namespace %s", c.kind.Name, name, c.namespace)
	}
	return c, err
}

func (c *cloud) create(ctx context.Context, request *object.Object) error {
	request.SetName(c.name + "-" + object.Digest(time.Now()))
	return c.store().Save(ctx, request)
}

// await shows a request's progress, and returns its backup's ID. It removes one that has been carried out, and a
// restore that has failed before it began, which could otherwise go on much later. Any other stays to be looked at.
func (c *cloud) await(command *cobra.Command, request *object.Object, timeout time.Duration) (id string, err error) {
	ctx, cancel := within(command.Context(), timeout)
	defer cancel()
	key, shown := object.KeyOf(request), ""
	err = follow.Until(ctx, c.client, []follow.Query{{Kind: request.GroupVersionKind(), Namespace: c.namespace}}, func(all []*object.Object) (bool, error) {
		live := object.SetOf(all)[key]
		if live == nil {
			return false, fmt.Errorf("%s has been deleted", key)
		}
		s := status.Of(live)
		switch message := s.Condition(status.Ready).Message; {
		case s.Is(status.Ready) && s.LastBackup != nil:
			id = s.LastBackup.ID
		case backup.Failed(live) || s.Is(status.Stalled):
			return false, errors.Join(fmt.Errorf("%s: %s", key, message), c.withdraw(ctx, live))
		case message != shown:
			shown = message
			say(command.ErrOrStderr(), "%s", message)
		}
		return id != "", nil
	})
	if err == nil {
		return id, c.client.Delete(ctx, request)
	} else if ctx.Err() != nil {
		err = fmt.Errorf("%w; %s goes on, and windlass status shows it", whyStopped(ctx), key)
	}
	return "", err
}

// withdraw takes the identity's Secret along, which the request owns.
func (c *cloud) withdraw(ctx context.Context, request *object.Object) error {
	if request.GetKind() != backup.RestoreKind || backup.Begun(request) {
		return nil
	}
	unchanged := client.Preconditions{ResourceVersion: new(request.GetResourceVersion())}
	if err := c.client.Delete(ctx, request, unchanged, client.PropagationPolicy(metav1.DeletePropagationBackground)); err != nil {
		return fmt.Errorf("delete it yourself, or it may go on later: %w", err)
	}
	return errors.New("the restore is withdrawn, so run this command again instead")
}
