package exporter

import (
	"encoding/json"

	"github.com/windlass-operator/windlass/helm_builder/common/oslo"
)

input: {
	release!:  string
	region!:   string
	identity!: oslo.#IdentityInput
	login!:    oslo.#LoginInput
	interval!: int
}

secretInputs: oslo.SecretInputs

// Settings in files/exporter.py has these fields.
files: "settings.json": text: json.Marshal({
	auth_url:  input.identity.authURL
	interface: input.identity.interface
	region:    input.region
	username:  input.login.user
	password:  input.login.password
	interval:  input.interval
})
