// The checks for every oslo.config file: the options of OpenStack's libraries, and those that all services have.
package libraries

import (
	"list"
	"strings"

	"github.com/windlass-operator/windlass/helm_builder/common/checks"
)

file: checks.#File

let o = file.options

// Values with which a service does not start, or no longer works with what windlass runs around it.
let refused = {
	"oslo_messaging_rabbit.rabbit_ha_queues": {value: true, cause: "oslo.messaging refuses it beside quorum queues, which windlass always uses"}
	"oslo_messaging_rabbit.amqp_auto_delete": {value: true, cause: "RabbitMQ refuses it for quorum queues, which windlass always uses"}
	"service_user.send_service_user_token": {value: false, cause: "Cinder detaches no volume for a request without a service token"}
	"healthcheck.ignore_proxied_requests": {value: true, cause: "the pods' probes come through a proxy, so no pod would become ready"}
	"api_settings.healthcheck_enabled": {value: false, cause: "the pods' probes use this check, so no pod would become ready"}
	for key in ["cache.tls_enabled", "keystone_authtoken.memcache_tls_enabled"] {
		(key): {value: true, cause: "the service reaches memcached through a tunnel in its pod, which adds TLS itself"}
	}
}

let workersUnderUWSGI = {
	for key in ["DEFAULT.osapi_compute_workers", "DEFAULT.osapi_volume_workers", "DEFAULT.osapi_share_workers", "DEFAULT.workers", "api.api_workers", "heat_api.workers", "service:api.workers"] {
		(key): "api"
	}
	"heat_api_cfn.workers": "apiCfn"
	if file.name == "nova.conf" {"DEFAULT.metadata_workers": "metadata"}
}

let written = "^(DEFAULT\\.(log_dir|log_file|state_path|image_cache_dir|image_conversion_dir|tempdir)|oslo_concurrency\\.lock_path)$"
let read = "\\.(log_config_append|property_protection_file|vendordata_jsonfile_path|swift_store_config_file|(tls_)?ca(cert)?file|certfile|keyfile|ssl_(ca|cert|key)_file|ca_file|ca_certificates_file)$"

// The images have files only in these folders that such an option could mean.
let inImages = ["/etc/ssl", "/usr"]

let paths = {for key, value in o if key =~ written || key =~ read if (value & =~"^/" & !~"^/(dev|proc)/") != _|_ {(key): value}}

// Only one of a service's programs writes to these folders.
let writtenByOne = ["DEFAULT.image_cache_dir", "DEFAULT.image_conversion_dir"]

let rules = [
	checks.Grammar & {
		of:      file
		key:     "DEFAULT.default_log_levels"
		pattern: "^[^=]*=(?:CRITICAL|FATAL|ERROR|WARN|WARNING|INFO|DEBUG|TRACE|AUDIT|NOTSET|[0-9]+)$"
		form:    "LOGGER=LEVEL, with a level such as INFO in capital letters"
	},
	for key, value in o if key == "keystone_authtoken.memcache_security_strategy" if strings.ToLower(value) != "none" {
		checks.Needs & {of: file, "key": key, needed: "keystone_authtoken.memcache_secret_key", or: "the API does not start"}
	},
]

findings: [...checks.#Finding] & [
	for rule in rules for f in rule.findings {f},
	for key, wrong in refused if o[key] != _|_ if o[key] == wrong.value {
		options: [key]
		cause:  wrong.cause
		remedy: "Remove the option."
	},
	for key, limit in o if key == "DEFAULT.service_down_time"
	let interval = (checks.Value & {of: file, "key": "DEFAULT.report_interval", fallback: 10}).is if limit <= interval {
		options: [key, "DEFAULT.report_interval"]
		severity: "warning"
		cause:    "service_down_time is not above report_interval (\(interval)), so healthy services would count as down"
		remedy:   "Make it at least 2.5 times the interval."
	},
	for key, field in workersUnderUWSGI if o[key] != _|_ {
		options: [key]
		severity: "warning"
		cause:    "has no effect under uWSGI"
		remedy:   "Use \(field).wsgiProcesses."
	},
	if o["oslo_messaging_rabbit.rabbit_stream_fanout"] != _|_ if o["oslo_messaging_rabbit.rabbit_stream_fanout"]
	if (checks.Value & {of: file, key: "oslo_messaging_rabbit.rabbit_qos_prefetch_count", fallback: 0}).is <= 0 {
		options: ["oslo_messaging_rabbit.rabbit_stream_fanout", "oslo_messaging_rabbit.rabbit_qos_prefetch_count"]
		cause:  "oslo.messaging refuses streams without a rabbit_qos_prefetch_count above 0"
		remedy: "Set that option to 1 or more."
	},
	for key, value in o if key =~ "\\.auth_strategy$" || key == "paste_deploy.flavor" if !strings.Contains(value, "keystone") {
		options: [key]
		cause:  "the API would not ask Keystone who a caller is"
		remedy: "Remove the option."
	},
	for key, roles in o if key == "keystone_authtoken.service_token_roles" if !list.Contains(roles, "service") && !list.Contains(roles, "admin") {
		options: [key]
		cause:  "the API would refuse the tokens of the other services, whose users have the role service"
		remedy: "Add that role."
	},
	if file.mounts != _|_ for key, value in paths if key =~ written
	let readOnly = [for name, writable in file.mounts.writable if !(checks.Within & {path: value, folders: writable}).is {name}]
	if len(readOnly) > 0 && (!list.Contains(writtenByOne, key) || len(readOnly) == len(file.mounts.writable)) {
		options: [key]
		cause:  "\(list.SortStrings(readOnly)[0]) cannot write there, since its root file system is read-only"
		remedy: "Remove the option, or mount a volume there in every pod and Job through extraVolumes. Logs go to the container's output."
	},
	if file.mounts != _|_ && !file.ownImage for key, value in paths if key =~ read
	if !(checks.Within & {path: value, folders: list.Concat([file.mounts.readable, inImages])}).is {
		options: [key]
		// Many files are opened only when a feature is used.
		severity: [if key == "DEFAULT.log_config_append" {"error"}, "warning"][0]
		cause:  "no pod has this file"
		remedy: "Mount it through extraVolumes, or remove the option."
	},
]
