package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"

	"github.com/windlass-operator/windlass/internal/review/preview"
)

func newNodes() *cobra.Command {
	command := &cobra.Command{
		Use:   "nodes -f PATH",
		Short: "List the node labels that manifests need, and the nodes that have them",
		Example: `  windlass nodes -f examples/keystone.yaml
  windlass nodes -f manifests/ --namespace-term`,
		Args: cobra.NoArgs,
	}
	command.AddCommand(newNodesFence(), newNodesUnfence())
	kube, files := addKubeFlags(command.Flags()), addManifestFlags(command)

	command.RunE = func(command *cobra.Command, _ []string) error {
		// This fails without a kubeconfig. reportNodes then says that there is no cluster.
		namespace, _ := kube.namespace()
		files.namespace = cmp.Or(namespace, kube.overrides.Context.Namespace)
		report, err := files.preview(command)
		if err != nil {
			return err
		}
		if report.Failed() {
			printProblems(command, report.Problems)
			return errReported
		}
		return reportNodes(command, kube, preview.SchedulingNeeds(report.Objects(), files.options.NamespaceTerm))
	}
	return command
}

func reportNodes(command *cobra.Command, kube *kubeFlags, needs []preview.SchedulingNeed) error {
	nodes, listErr := listNodes(command.Context(), kube)
	if _, err := io.WriteString(command.OutOrStdout(), preview.FormatNeeds(needs, nodes, listErr == nil)); err != nil {
		return err
	}
	var apiErr apierrors.APIStatus
	switch commands := preview.LabelCommands(needs, nodes); {
	case errors.As(listErr, &apiErr):
		return fmt.Errorf("list the nodes: %w", listErr)
	case listErr != nil:
		printLine(command.ErrOrStderr(), "\nThe nodes were not checked, as no cluster can be reached: %v", listErr)
	case len(commands) > 0:
		printLine(command.OutOrStdout(), "\nSome pods have no node. To give them one:\n  %s", strings.Join(commands, "\n  "))
		return errReported
	}
	return nil
}

func listNodes(ctx context.Context, kube *kubeFlags) ([]metav1.PartialObjectMetadata, error) {
	config, err := kube.config()
	if err != nil {
		return nil, err
	}
	config.Timeout = 10 * time.Second
	c, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	list, err := c.Resource(corev1.SchemeGroupVersion.WithResource("nodes")).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}
