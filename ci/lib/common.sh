# shellcheck shell=bash disable=SC2034
# What every script under ci/ needs: where things are, and how to report.

# This check comes first, and is written for the bash 3.2 of macOS.
if [[ $OSTYPE != linux* ]]; then
  echo "${0##*/}: the demo, the tests and the image builds need Linux. On this system, only 'make build' works." >&2
  exit 1
fi

root=$(realpath "${BASH_SOURCE[0]%/*}/../..")
cache=$(realpath -m "${WINDLASS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/windlass}")
# Images are built under this prefix whatever the registry, so that naming another builds nothing again.
workshop=localhost/windlass
registry=${REGISTRY:-$workshop}

# What a cloud with guests needs beyond Keystone's images and node labels.
cloud_images=(rabbitmq:4.0 glance:2025.1 placement:2025.1 nova:2025.1 nova-compute:2025.1 neutron:2025.1 openvswitch:3.5 ovn:25.03)
cloud_labels=(compute.yaook.cloud/{nova-any-service,hypervisor}"=true" network.yaook.cloud/neutron-{northd,any-service}"=true")

# For CoreDNS. A pod first tries a name under its namespace's domain, so to it every *.example.com is the Service
# "ingress" of its own namespace, where there is one.
ingress_dns_rule='rewrite stop name regex ^.+[.]example[.]com[.]([^.]+)[.]svc[.]cluster[.]local[.]$ ingress.{1}.svc.cluster.local. answer auto'

say() { echo "==> $*" >&2; }

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# usage prints the comment at the head of the running script.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
  exit 2
}

# use_tools GROUP... puts the groups' programs on PATH.
use_tools() {
  local path
  path=$("$root/ci/tools" "$@") || exit
  export PATH=$path
}

# docker_runs tells an engine from a lone client.
docker_runs() {
  command -v docker >/dev/null && timeout 10 docker version --format '{{.Server.Version}}' >/dev/null 2>&1
}

# need_docker ends the script unless a Docker engine answers, and quotes Docker's reason.
need_docker() {
  local reason
  command -v docker >/dev/null || die "this needs Docker, and there is no 'docker' on PATH. Install Docker Engine, or run as root."
  reason=$(timeout 10 docker version --format '{{.Server.Version}}' 2>&1) && return
  die "this needs Docker, and 'docker version' says:
  $(sed '/^$/d' <<<"${reason:-no answer within 10 seconds}")
Start Docker, and check that you are in the group 'docker'. After joining the group, log in again."
}

# locked NAME CMD... runs CMD in a subshell, one caller of NAME at a time. The lock is on descriptor 9, which a
# process that outlives CMD must close.
locked() {
  mkdir -p "$cache/locks"
  (
    flock 9
    "${@:2}"
  ) 9>"$cache/locks/$1"
}

# package_version prints VERSION, else git's description by the last tag vX.Y.Z, else the version of the operator's chart.
package_version() {
  local version=${VERSION:-} number='(0|[1-9][0-9]*)' word='(0|[1-9][0-9]*|[0-9]*[-A-Za-z][-0-9A-Za-z]*)'
  [[ -n $version || ! -e $root/.git ]] || version=$(git -C "$root" describe --tags --dirty --match 'v[0-9]*.*.*' 2>/dev/null) || true
  [[ -n $version ]] || version=$(sed -n 's/^version: *//p' "$root/charts/operator/Chart.yaml")
  # It has to pass as a chart's version, an image's tag and a label's value.
  [[ ${version#v} =~ ^$number\.$number\.$number(-$word(\.$word)*)?$ && ${#version} -le 63 && $version != *- ]] ||
    die "VERSION '$version' is not a version such as 1.2.3 or 1.2.3-rc.1, of up to 63 characters and with no '+'"
  echo "${version#v}"
}

# check_registry refuses what cannot begin an image's name.
check_registry() {
  [[ $registry =~ ^[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]+)?(/[a-z0-9]+([-._]+[a-z0-9]+)*)*$ ]] ||
    die "REGISTRY '$registry' is not a prefix such as registry.example:5000/openstack, with no scheme and no '/' at its end"
}

digest() { sha256sum | cut -d' ' -f1; }
