SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := help
MAKEFLAGS += --no-print-directory

# The images need static programs. Tests compile the same way, and nothing uses -trimpath, so that all share one
# build cache.
export CGO_ENABLED := 0

# Go's installers put it here, and not every shell has that on PATH.
export PATH := $(PATH):/usr/local/go/bin

# $(call with,GROUP) begins a command that needs that group of ci/tools.
with = PATH=$$(ci/tools $(1));

.PHONY: help build bin/windlass bin/windlass-pod test lint lint-go lint-shell lint-charts generate check-generated \
	pod-image lint-workflows options images push dist chart-ci demo demo-cloud demo-down e2e e2e-all test-kill soak bench

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile

build: bin/windlass ## write bin/windlass

# A package links its version in as WINDLASS_STAMP, and has its other platforms written to WINDLASS_OUT.
bin/windlass:
	go build -ldflags '-s -w $(WINDLASS_STAMP:%=-X github.com/windlass-operator/windlass/pkg/api/version.stamp=%)' \
		-o '$(or $(WINDLASS_OUT),$@)' ./cmd/windlass

# With the commit stamped into it, this image would change with every commit.
bin/windlass-pod:
	go build -ldflags '-s -w' -buildvcs=false -o $@ ./cmd/windlass-pod

# The S3 store of the backup scenario.
bin/seaweedfs:
	$(call with,s3) install -D "$$(command -v weed)" $@

# The ingress controller of the scenarios.
bin/traefik:
	$(call with,ingress) install -D "$$(command -v traefik)" $@

# The controller of the cert-manager scenario.
bin/cert-manager:
	$(call with,cert-manager) install -D "$$(command -v cert-manager-controller)" $@

# test/integration is listed first because it mostly waits, so the other packages can run meanwhile.
# `make lint` runs go vet. The API server inherits GOGC, and uses most of the time.
test: ## run every test that needs no pods
	$(call with,test) KUBEBUILDER_ASSETS=$${PATH%%:*} GOGC=400 go test -vet=off -timeout 30m ./test/integration $$(go list ./... | grep -v /test/soak)
	$(call with,test) KUBEBUILDER_ASSETS=$${PATH%%:*} ci/lib/go-test-race -timeout 30m ./test/soak

soak: ## change 50 resources at random with failing requests, for 30 minutes with kills and then without; takes SEED
	$(call with,test) KUBEBUILDER_ASSETS=$${PATH%%:*} go test ./test/soak -v -timeout 60m -duration 30m -pause 3s -changes 300 -seed $(or $(SEED),1)

test-kill: ## kill the operator after every single write of an install and an upgrade, one run a write
	$(call with,test) KUBEBUILDER_ASSETS=$${PATH%%:*} go test ./test/integration -v -timeout 60m -run KillAfterAnyWrite -kill-runs 0

bench: build ## print each figure beside its target; BENCH="-test.run Converge" takes only some
	@ci/lib/bench $(BENCH)

lint: lint-shell lint-workflows lint-charts lint-go ## check Go, shell scripts, workflows and charts

# golangci-lint's cache has the paths of the checkout that filled it. With another checkout's cache, it misses the nolint comments.
lint-go:
	$(call with,lint) go vet -tags e2e,bench ./...; \
		GOLANGCI_LINT_CACHE="$${XDG_CACHE_HOME:-$$HOME/.cache}/golangci-lint$(CURDIR)" golangci-lint run

lint-shell:
	$(call with,lint) find .ci ci charts images -type f -exec awk \
		'/^#!.*[\/ ](ba)?sh$$|^# shellcheck shell=/ { print FILENAME } { nextfile }' {} + | xargs shellcheck -x

lint-workflows:
	$(call with,lint) actionlint .github/workflows/*.yaml

lint-charts:
	$(call with,helm) for chart in $(patsubst %/Chart.yaml,%,$(wildcard charts/*/Chart.yaml)); do \
		values=$$chart/ci/values.yaml; [[ -e $$values ]] || values=/dev/null; \
		helm lint --quiet -f "$$values" "$$chart"; \
	done

generate: ## write the CRDs, the values schemas and the API reference from their CUE, and windlass-pod's tag
	go run ./helm_builder/generate

check-generated: ## fail if `make generate` would change a file
	go run ./helm_builder/generate --check

# For ci/images: the name and tag that the sources of windlass-pod call for.
pod-image:
	@go run ./helm_builder/generate --pod-image

options: ## write the lists of config options from the images of all services, or of SERVICES="NAME ..."
	go run ./helm_builder/genoptions $(SERVICES)

images: ## build the images of RELEASE (default 2025.1), or those in IMAGES="NAME:TAG ..."
	@ci/images build $(strip $(IMAGES))

push: ## build the same images, push them to REGISTRY, and print their digests
	@ci/images push $(strip $(IMAGES))

dist: ## write the packages to dist/; takes VERSION, PLATFORMS, REGISTRY and DIGESTS
	@ci/dist

chart-ci: ## check the charts, and run the scenarios of those changed since BASE; LIST=1 only names the scenarios
	@ci/chart-ci $(if $(LIST),list)

demo: ## start a cluster with the operator and Keystone, and print a token
	@ci/demo

demo-cloud: ## the same with Glance, Nova and Neutron, and boot a guest
	@ci/demo cloud

demo-down: ## remove the demo's cluster
	@ci/cluster down

e2e: ## run SCENARIO=name on real pods; KEEP=1 keeps its cluster
	@ci/lib/e2e "$$SCENARIO"

e2e-all: ## run every scenario that has not passed at this commit, and print a table; SCENARIOS="NAME ..." takes only some
	@ci/lib/e2e-all $(SCENARIOS)

export SCENARIO KEEP
