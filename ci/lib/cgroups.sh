# shellcheck shell=bash disable=SC2154
# The cgroups of a cluster in namespaces. $state/cgroups lists the cluster's folder in each hierarchy: one a
# controller with cgroup v1, one in all with v2. The control plane and each node have a child of it.

cgroup_v2() { [[ $(stat -fc %T /sys/fs/cgroup) == cgroup2fs ]]; }

# cgroup_mkdir DIR: a v1 cpuset takes no process until it has CPUs and memory nodes.
cgroup_mkdir() {
  local file
  mkdir -p "$1"
  cgroup_v2 || for file in cpuset.cpus cpuset.mems; do [[ ! -e $1/$file ]] || cat "$1/../$file" >"$1/$file"; done
}

# cgroup_delegate DIR hands the v2 controllers that a kubelet needs to DIR's children.
cgroup_delegate() {
  local controller
  for controller in cpu cpuset memory pids; do
    echo "+$controller" >"$1/cgroup.subtree_control" || die "cannot enable the $controller controller in $1"
  done
  for controller in io hugetlb; do echo "+$controller" 2>/dev/null >"$1/cgroup.subtree_control" || true; done
}

# cgroup_create NAME. With v1 it is a child of the caller's cgroup, whose limits thus still apply. With v2 a cgroup
# that holds processes cannot hand on controllers, so it stands at the top.
cgroup_create() {
  local controller path
  if cgroup_v2; then
    echo "/sys/fs/cgroup/$1" >"$state/cgroups"
    cgroup_delegate /sys/fs/cgroup
    cgroup_mkdir "/sys/fs/cgroup/$1"
    cgroup_delegate "/sys/fs/cgroup/$1"
    return
  fi
  while IFS=: read -r _ controller path; do
    [[ -n $controller ]] || continue
    path=/sys/fs/cgroup/${controller#name=}${path%/}/$1
    echo "$path" >>"$state/cgroups"
    cgroup_mkdir "$path"
  done </proc/self/cgroup
}

# cgroup_join CHILD moves this shell.
cgroup_join() {
  local dir
  while read -r dir; do
    cgroup_mkdir "$dir/$1"
    echo $BASHPID >"$dir/$1/cgroup.procs"
  done <"$state/cgroups"
}

# cgroup_mount_sys mounts a /sys that shows this namespace's own devices and cgroups.
cgroup_mount_sys() {
  local controller
  if cgroup_v2; then
    mount -t sysfs sysfs /sys
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    mkdir /sys/fs/cgroup/init
    echo $BASHPID >/sys/fs/cgroup/init/cgroup.procs
    cgroup_delegate /sys/fs/cgroup
    return
  fi
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while IFS=: read -r _ controller _; do
    [[ -n $controller ]] || continue
    mkdir "/sys/fs/cgroup/${controller#name=}"
    mount -t cgroup -o "${controller/#name=/none,name=}" cgroup "/sys/fs/cgroup/${controller#name=}"
  done </proc/self/cgroup
}

# cgroup_remove retries, as a cgroup stays busy for a moment after its last process.
cgroup_remove() {
  local dir
  [[ -e $state/cgroups ]] || return 0
  while read -r dir; do
    for _ in {1..50}; do
      if [[ ! -d $dir ]] || find "$dir" -depth -type d -exec rmdir {} + 2>/dev/null; then continue 2; fi
      sleep 0.2
    done
    die "cannot remove the cgroup $dir"
  done <"$state/cgroups"
}
