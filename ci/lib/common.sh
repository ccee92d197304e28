# shellcheck shell=bash disable=SC2034
# What every script under ci/ needs: where things are, and how to report.

root=$(realpath "${BASH_SOURCE[0]%/*}/../..")
cache=$(realpath -m "${WINDLASS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/windlass}")
registry=${REGISTRY:-localhost/windlass}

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

# locked NAME CMD... runs CMD in a subshell, one caller of NAME at a time. The lock is on descriptor 9, which a
# process that outlives CMD must close.
locked() {
  mkdir -p "$cache/locks"
  (
    flock 9
    "${@:2}"
  ) 9>"$cache/locks/$1"
}

digest() { sha256sum | cut -d' ' -f1; }
