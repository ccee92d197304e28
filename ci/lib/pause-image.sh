# shellcheck shell=bash
# The image that holds a pod's namespaces, made from busybox so that no registry is needed.

# write_pause_image FILE writes localhost/windlass/pause:1 as a Docker archive. Its program is a waiting shell, which
# reaps orphans in a pod that shares one process namespace.
write_pause_image() (
  umask 022
  dir=$1.d
  mkdir -p "$dir/root/bin"
  install "$(command -v busybox)" "$dir/root/bin/sh"
  ln -s sh "$dir/root/bin/sleep"
  tar -C "$dir/root" -cf "$dir/layer.tar" .
  cat >"$dir/config.json" <<END
{"architecture": "$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')", "os": "linux",
 "config": {"Entrypoint": ["/bin/sh", "-c", "while :; do /bin/sleep 2147483647; done"]},
 "history": [{"created": "1970-01-01T00:00:00Z"}],
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(digest <"$dir/layer.tar")"]}}
END
  echo '[{"Config": "config.json", "RepoTags": ["localhost/windlass/pause:1"], "Layers": ["layer.tar"]}]' >"$dir/manifest.json"
  tar -C "$dir" -cf "$1" manifest.json config.json layer.tar
  rm -r "$dir"
)
