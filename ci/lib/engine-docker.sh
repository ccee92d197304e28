# shellcheck shell=bash
# Images through a Docker engine. See engine.sh.

engine_id() { docker image inspect --format '{{.Id}}' "$1" 2>/dev/null || true; }

engine_debian() {
  [[ -n $(engine_id "debian:$1-slim") ]] || docker pull "debian:$1-slim" >&2 || return
  echo "debian:$1-slim"
}

engine_build() {
  local args=("${@:4}")
  docker build --tag "$1" --file "$2" "${args[@]/#/--build-arg=}" "$3"
}

engine_run() { docker run --rm --interactive --network=none --pull=never --entrypoint "$2" "$1" "${@:3}"; }

engine_save() { docker save --output "$2" "$1"; }

engine_tag() { docker tag "$1" "$2"; }

engine_push() { docker push --quiet "$1" >&2; }

engine_remove() { docker rmi "$1"; }
