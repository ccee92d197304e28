# shellcheck shell=bash disable=SC2154
# The cluster as processes in Linux namespaces, for a machine with root but no Docker engine. See ci/cluster.
#
# ci/lib/control-plane is PID 1 of the outer namespaces, and starts each ci/lib/node in namespaces nested in those.
# No link joins them to the machine's own network.

# shellcheck source=ci/lib/cgroups.sh
source "$root/ci/lib/cgroups.sh"
# shellcheck source=ci/lib/pause-image.sh
source "$root/ci/lib/pause-image.sh"
# shellcheck source=ci/lib/volumes.sh
source "$root/ci/lib/volumes.sh"

# With WINDLASS_KEEP_IMAGES=1, a node leaves its containerd folder here, for the node of that name in the next cluster.
kept_images=$cache/node-images

take_kept_images() {
  local node
  for node in $(seq -f node%g "$1"); do
    mkdir -p "$state/$node/lib"
    if mv "$kept_images/$node" "$state/$node/lib/containerd" 2>/dev/null; then touch "$state/$node/inherited"; fi
  done
}

keep_images() {
  local folder
  mkdir -p "$kept_images"
  # Another cluster may have left its own folder meanwhile.
  for folder in "$state"/node[0-9]*/; do mv -T "$folder/lib/containerd" "$kept_images/$(basename "$folder")" 2>/dev/null || true; done
}

# identity PID tells a process from a later one with the same id, also across a reboot.
identity() {
  local stat
  read -ra stat 2>/dev/null <"/proc/$1/stat" && echo "$1 ${stat[21]} $(</proc/sys/kernel/random/boot_id)"
}

# init_pid prints the id of the control plane's PID 1, if it lives.
init_pid() {
  local pid
  read -r pid _ 2>/dev/null <"$state/process" && [[ $(identity "$pid") == "$(<"$state/process")" ]] && pgrep -P "$pid"
}

provider_running() { init_pid >/dev/null; }

provider_exec() {
  local pid
  pid=$(init_pid) || exit
  unset http_proxy https_proxy HTTP_PROXY HTTPS_PROXY
  exec nsenter --target "$pid" --net -- "$@"
}

provider_check() {
  ((EUID == 0)) || die "the provider 'namespaces' needs root. Without root, use Docker and the provider 'kind'."
  case $cache in /var/lib/* | /var/log/* | /run/*) die "nodes mount over $cache: set WINDLASS_CACHE to another folder" ;; esac
}

provider_up() {
  local deadline=$((SECONDS + 300))
  # Without it a pod's answer to a neighbour bypasses the Service's address translation. It may be built in.
  modprobe -q br_netfilter 2>/dev/null || true
  write_pause_image "$state/pause.tar"
  [[ ${WINDLASS_KEEP_IMAGES:-} != 1 ]] || take_kept_images "$1"
  cgroup_create "windlass-$name-$$"
  (
    cd "$state" || exit
    unset http_proxy https_proxy HTTP_PROXY HTTPS_PROXY
    cgroup_join control-plane
    exec setsid unshare --net --pid --mount --uts --ipc --fork --kill-child --mount-proc \
      "$root/ci/lib/control-plane" "$state" "$1"
  ) >"$state/control-plane.log" 2>&1 </dev/null 9>&- &
  identity $! >"$state/process"

  until ready "$1" 2>/dev/null; do
    kill -0 $! 2>/dev/null || die "the cluster ended as it started: see the logs in $state"
    ((SECONDS < deadline)) || die "the nodes did not become Ready: see the logs in $state"
    sleep 1
  done
  make_volumes "$1" | (provider_exec kubectl create --validate=false -f -) >/dev/null
}

# ready NODES: a node's taints go once it is Ready, and no pod is admitted before its ServiceAccount exists.
ready() {
  local untainted='{{range .items}}{{if not .spec.taints}}x{{end}}{{end}}' marks
  marks=$(provider_exec kubectl get nodes -o go-template="$untainted") && ((${#marks} == $1)) &&
    (provider_exec kubectl get serviceaccount default) >/dev/null
}

# node_ctr DIR ARG...: the address is relative, as a socket's path may have only 107 bytes.
node_ctr() (
  cd "$1" && exec ctr --address containerd.sock --namespace k8s.io "${@:2}"
)

# loaded_id DIR REF prints the id that an image had when it was loaded.
loaded_id() { node_ctr "$1" images list "name==$2" | grep -o 'windlass.dev/id=[a-z0-9:]*' | cut -d= -f2 || true; }

provider_load() {
  local node old archive=$state/load.tar started=$SECONDS
  rm -f "$archive"
  for node in "$state"/node[0-9]*/; do
    old=$(loaded_id "$node" "$1")
    [[ $old != "$2" ]] || continue
    if [[ -z $old && $(loaded_id "$node" "inherited.invalid/$1") == "$2" ]]; then
      node_ctr "$node" images tag "inherited.invalid/$1" "$1" >/dev/null
      node_ctr "$node" images remove "inherited.invalid/$1" >/dev/null
      continue
    fi
    [[ -e $archive ]] || "$root/ci/images" save "${1#"$registry/"}" "$archive"
    node_ctr "$node" images import "$archive" >/dev/null
    node_ctr "$node" images label "$1" "windlass.dev/id=$2" >/dev/null
    # The runtime also names each image by its id, which would keep every replaced build on disk.
    [[ -z $old ]] || node_ctr "$node" images remove "$old" >/dev/null 2>&1 || true
  done
  [[ ! -e $archive ]] || say "loaded $1 in $((SECONDS - started)) s"
  rm -f "$archive"
}

provider_import() {
  local node
  for node in "$state"/node[0-9]*/; do node_ctr "$node" images import "$1" >/dev/null; done
}

provider_power() {
  [[ $1 == node[1-9]* && -d $state/$1 ]] || die "no node '$1'"
  echo "${1#node} $2" >"$state/power"
  until [[ $2 == on && -e $state/$1/started || $2 == off && ! -e $state/$1/started ]]; do sleep 0.1; done
}

provider_down() {
  local pid
  if pid=$(init_pid); then
    kill -KILL "$pid" # PID 1 of the outer namespace takes every other process with it.
    while provider_running; do sleep 0.2; done
  fi
  cgroup_remove
  [[ ${WINDLASS_KEEP_IMAGES:-} != 1 ]] || keep_images
}
