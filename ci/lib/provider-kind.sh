# shellcheck shell=bash disable=SC2154
# The cluster as kind's containers, where a Docker engine runs. See ci/cluster.

# The default image of the kind_version in tool-sources.sh.
node_image=${WINDLASS_KIND_IMAGE:-kindest/node:v1.34.0@sha256:7416a61b42b1662ca6ca89f02028ac133a309a2a30ba309614e8ec94d976dc5a}

provider_check() {
  local instances
  need_docker
  [[ $(docker info --format '{{.DockerRootDir}}') != /var/snap/* ]] ||
    die "this Docker is a snap, which cannot read $cache or the temporary folder. Install Docker from a package instead."
  instances=$(</proc/sys/fs/inotify/max_user_instances)
  (($1 == 1 || instances >= 512)) || say "warning: fs.inotify.max_user_instances is $instances. If pods fail with" \
    "'too many open files', run: sudo sysctl fs.inotify.max_user_instances=512"
}

provider_running() { [[ $(docker inspect --format '{{.State.Running}}' "$name-control-plane" 2>/dev/null) == true ]]; }

provider_up() {
  local n
  sed "s/^  ipFamily: .*/  ipFamily: $WINDLASS_IP_FAMILY/" "$root/ci/kind.yaml" >"$state/kind.yaml"
  for ((n = 1; n < $1; n++)); do echo "  - role: worker"; done >>"$state/kind.yaml"
  kind create cluster --name "$name" --image "$node_image" --config "$state/kind.yaml" --kubeconfig "$KUBECONFIG" || {
    # The name may belong to a cluster that is not ours, which a later "down" must leave alone.
    rm "$state/provider"
    exit 1
  }
  # Every node takes workloads. kind removes the taint itself only where there is no worker.
  (($1 == 1)) || kubectl taint node "$name-control-plane" node-role.kubernetes.io/control-plane- >/dev/null
  kubectl get configmap coredns -n kube-system -o yaml | sed "s|^\( *\)kubernetes cluster.local|\1$ingress_dns_rule\n&|" |
    kubectl replace -f - >/dev/null
  kubectl rollout restart deployment/coredns -n kube-system >/dev/null
  kubectl wait --for=condition=Ready nodes --all --timeout=5m >/dev/null
  kubectl rollout status deployment/coredns -n kube-system --timeout=5m >/dev/null || {
    kubectl logs -n kube-system -l k8s-app=kube-dns --tail 10 >&2
    die "CoreDNS did not become Ready in the new cluster; its last log lines are above"
  }
}

# With Docker's containerd image store, kind cannot tell that a node has an image, so the loaded ids are kept here.
provider_load() {
  local loaded=$state/loaded/${1//[\/:]/_} archive=$state/load.tar started=$SECONDS
  [[ ! -f $loaded || $(<"$loaded") != "$2" ]] || return 0
  mkdir -p "$state/loaded"
  "$root/ci/images" save "${1#"$registry/"}" "$archive"
  provider_import "$archive"
  rm "$archive"
  echo "$2" >"$loaded"
  say "loaded $1 in $((SECONDS - started)) s"
}

provider_import() { kind load image-archive --name "$name" "$1"; }

# The machine has no route to pods and Services, so the scenarios connect to them through this container.
provider_exec() { WINDLASS_KIND_NODE=$name-control-plane exec "$@"; }

provider_power() { die "only the provider 'namespaces' can power a node $2"; }

provider_down() { kind delete cluster --name "$name" --kubeconfig "$KUBECONFIG"; }
