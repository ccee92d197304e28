# shellcheck shell=bash disable=SC2154
# Storage for a cluster in namespaces, which has no provisioner.

# make_volumes NODES makes a stock of folders on each node, and prints a default StorageClass and a local volume for
# each. Local volumes honour fsGroup. A released one is never bound again, hence so many.
make_volumes() {
  local n v
  cat <<END
{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "provisioner": "kubernetes.io/no-provisioner",
 "metadata": {"name": "standard", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
 "volumeBindingMode": "WaitForFirstConsumer"}
END
  for n in $(seq "$1"); do
    mkdir -p "$state/node$n/lib/volumes/"{1..100}
    for v in {1..100}; do
      cat <<END
{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "node$n-$v"},
 "spec": {"storageClassName": "standard", "capacity": {"storage": "1Ti"}, "accessModes": ["ReadWriteOnce"],
  "local": {"path": "/var/lib/volumes/$v"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions":
   [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["node$n"]}]}]}}}}
END
    done
  done
}
