# shellcheck shell=bash disable=SC2154
# The cluster as kind's containers, where a Docker engine runs. See ci/cluster.

provider_running() { [[ $(docker inspect --format '{{.State.Running}}' "$name-control-plane" 2>/dev/null) == true ]]; }

provider_up() {
  local n
  cp "$root/ci/kind.yaml" "$state/kind.yaml"
  sed -i "s/^  ipFamily: .*/  ipFamily: $WINDLASS_IP_FAMILY/" "$state/kind.yaml"
  for ((n = 1; n < $1; n++)); do echo "  - role: worker"; done >>"$state/kind.yaml"
  kind create cluster --name "$name" --config "$state/kind.yaml" --kubeconfig "$KUBECONFIG" --wait 5m || {
    # The name may belong to a cluster that is not ours, which a later "down" must leave alone.
    rm "$state/provider"
    exit 1
  }
  kubectl get configmap coredns -n kube-system -o yaml | sed "s|^\( *\)kubernetes cluster.local|\1$ingress_dns_rule\n&|" |
    kubectl replace -f - >/dev/null
  kubectl wait --for=condition=Ready nodes --all --timeout=5m >/dev/null
}

# kind itself passes over nodes that have the image's id.
provider_load() { kind load docker-image --name "$name" "$1"; }

provider_import() { kind load image-archive --name "$name" "$1"; }

provider_exec() { exec "$@"; }

provider_down() { kind delete cluster --name "$name" --kubeconfig "$KUBECONFIG"; }
