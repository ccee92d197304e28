package cli

import (
	"cmp"
	"log/slog"
	"os"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/windlass-operator/windlass/hooks/members"
	"github.com/windlass-operator/windlass/internal/controller/amqpuser"
	"github.com/windlass-operator/windlass/internal/controller/identity"
	"github.com/windlass-operator/windlass/internal/controller/mysqluser"
	"github.com/windlass-operator/windlass/internal/operator"
)

func newRun() *cobra.Command {
	options := operator.Options{DialMySQL: mysqluser.DialMariaDB, DialAMQP: amqpuser.DialRabbitMQ, Probe: members.ProbeHTTPS}
	rules, overrides := clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{}
	command := &cobra.Command{
		Use:     "run",
		Short:   "Run the operator",
		Example: "  windlass run --namespaces openstack --kinds MemcachedService",
		Args:    cobra.NoArgs,
	}
	flags := command.Flags()
	shape := addPipelineFlags(flags)
	flags.DurationVar(&shape.options.Settle, "settle-time", shape.options.Settle,
		"time that pods get to see new keys and certificates; keep it above twice the kubelets' sync frequency")
	flags.DurationVar(&options.KeystonePeriod, "keystone-period", identity.DefaultPeriod, "time between two checks of each user and catalog entry in Keystone")
	flags.StringVar(&rules.ExplicitPath, "kubeconfig", "", "kubeconfig file")
	flags.StringVar(&overrides.CurrentContext, "context", "", "context in the kubeconfig")
	flags.StringSliceVar(&options.Kinds, "kinds", nil, "kinds to reconcile (default all)")
	flags.StringSliceVar(&options.Namespaces, "namespaces", nil, "namespaces to reconcile (default all)")
	flags.BoolVar(&options.SkipCRDs, "skip-crds", false, "expect the CRDs to be there, and do not apply them")
	flags.StringVar(&options.MetricsAddress, "metrics-address", "0", "address for Prometheus metrics, or 0 for none")
	flags.StringVar(&options.HealthAddress, "health-address", "0", "address for /healthz and /readyz, or 0 for none")
	flags.StringVar(&options.Webhook.Address, "webhook-address", "0", "address for the admission webhook, or 0 for none")
	flags.StringVar(&options.Webhook.Name, "webhook-name", "windlass", "ValidatingWebhookConfiguration that leads to the webhook")
	elect := flags.Bool("leader-elect", true, "work only while holding the lease in $POD_NAMESPACE, or else in windlass-system")
	levelName := flags.String("log-level", "info", "debug, info, warn or error")

	command.RunE = func(command *cobra.Command, _ []string) error {
		var level slog.Level
		if err := level.UnmarshalText([]byte(*levelName)); err != nil {
			return usageErrorf("--log-level: %w", err)
		}
		if options.KeystonePeriod < time.Second {
			return usageErrorf("--keystone-period: give at least 1s")
		}
		// Below debug, client-go would log the bodies of requests, Secrets among them.
		logger := logr.FromSlogHandler(slog.NewJSONHandler(command.ErrOrStderr(), &slog.HandlerOptions{Level: max(level, slog.LevelDebug)}))
		log.SetLogger(logger)
		klog.SetLogger(logger)
		options.Webhook.Namespace = cmp.Or(os.Getenv("POD_NAMESPACE"), "windlass-system")
		if *elect {
			options.LeaseNamespace = options.Webhook.Namespace
		}
		p, err := shape.pipeline()
		if err != nil {
			return err
		}
		config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
		if err != nil {
			return err
		}
		return operator.Run(command.Context(), config, p, options)
	}
	return command
}
