module: "github.com/windlass-operator/windlass"
language: version: "v0.17.0"
