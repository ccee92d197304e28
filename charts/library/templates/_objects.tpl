{{/*
Renders a chart's description: the files that say, as plain YAML, what the chart runs. Their schema is
helm_builder/common/description. Takes a list of the root and the names of the files in the chart's templates folder.

Every other template of the library that takes "an entry" gets one item of the description, to which library.addEntry has
added the root, the name and the settings.
*/}}
{{- define "library.objects" -}}
{{- $root := first . }}
{{- $_ := set $root "Description" dict }}
{{- $_ = set $root "Dependencies" (dict "databases" dict "keystoneUsers" dict) }}
{{- /* The operator sets this value to "also" or "only" to get the description itself, which it checks against the schema. */}}
{{- $describe := dig "windlass" "describe" "" $root.Values.AsMap }}
{{- range $file := rest . }}
  {{- $sections := include (print $root.Template.BasePath "/" $file) $root | fromYaml }}
  {{- with $sections.Error }}{{ fail (printf "%s: %s" $file .) }}{{ end }}
  {{- if $describe }}
---
{{ dict "apiVersion" "windlass.dev/v1" "kind" "Description" "metadata" (dict "name" $file "namespace" $root.Release.Namespace) "spec" $sections | toJson }}
  {{- end }}
  {{- include "library.addSections" (list $root $sections) }}
{{- end }}
{{- include "library.addTCPTimeouts" $root }}
{{- if ne $describe "only" }}{{ include "library.renderSections" $root }}{{ end }}
{{- end }}

{{/* Adds the sections of one file to .Description, and their logins to .Dependencies. Takes a list of the root and the sections. */}}
{{- define "library.addSections" -}}
{{- $root := first . }}
{{- $sections := last . }}
{{- range $section, $entries := $sections }}
  {{- if has $section (list "messageQueue" "memcached" "notifications") }}
    {{- include "library.addEntry" (list $root $section $section $entries) }}
  {{- else if eq $section "objects" }}
    {{- range $entries }}{{ include "library.addEntry" (list $root $section (print .kind "/" .name) .) }}{{ end }}
  {{- else if eq $section "jobSchedulingKeys" }}
    {{- $_ := set $root.Description $section $entries }}
  {{- else }}
    {{- range $name, $entry := $entries }}{{ include "library.addEntry" (list $root $section $name $entry) }}{{ end }}
  {{- end }}
{{- end }}
{{- range $name, $entry := $sections.databases }}
  {{- $_ := set $root.Dependencies.databases $name (include "library.databaseConnection" $entry | fromYaml) }}
{{- end }}
{{- range $name, $entry := $sections.keystoneUsers }}
  {{- $_ := set $root.Dependencies.keystoneUsers $name (include "library.keystoneConnection" $entry | fromYaml) }}
{{- end }}
{{- with $sections.messageQueue }}
  {{- $_ := set $root.Dependencies "messageQueue" (include "library.queueConnection" . | fromYaml) }}
{{- end }}
{{- if hasKey $sections "notifications" }}
  {{- $_ := set $root.Dependencies "notifications" (include "library.notificationsConnection" $sections.notifications | fromYaml) }}
{{- end }}
{{- with $sections.memcached }}
  {{- $_ := set $root.Dependencies "memcached" (include "library.memcachedConnection" . | fromYaml) }}
{{- end }}
{{- end }}

{{/*
Stores an entry in .Description. Its field settings becomes the block of the spec that it named, and settingsPath keeps the
path. Takes a list of the root, the section, the entry's key and the entry.
*/}}
{{- define "library.addEntry" -}}
{{- $root := index . 0 }}
{{- $section := index . 1 }}
{{- $key := index . 2 }}
{{- $entry := index . 3 }}
{{- include "library.setDefaults" (list $root.Description (dict $section dict)) }}
{{- $entries := get $root.Description $section }}
{{- if hasKey $entries $key }}{{ fail (printf "%s: %s is described twice" $section $key) }}{{ end }}
{{- $_ := set $entries $key $entry }}
{{- include "library.setDefaults" (list $entry (dict "root" $root "name" $key "settingsPath" $entry.settings)) }}
{{- include "library.resolvePath" (list $root $entry "settings") }}
{{- $_ = set $entry "settings" ($entry.settings | default dict) }}
{{- end }}

{{/* Renders every entry of .Description with the template of its section. Takes the root. */}}
{{- define "library.renderSections" -}}
{{- $templates := dict
      "apis"            "library.api"
      "cephConfigs"     "library.cephConfig"
      "certificates"    "library.certificate"
      "configs"         "library.config"
      "cronJobs"        "library.cronJob"
      "databases"       "library.database"
      "jobs"            "library.job"
      "keystoneUsers"   "library.keystoneUser"
      "memcached"       "library.memcached"
      "messageQueue"    "library.messageQueue"
      "monitors"        "library.monitor"
      "networkPolicies" "library.networkPolicy"
      "nodeSets"        "library.nodeSet"
      "notifications"   "library.notifications"
      "objects"         "library.object"
      "secrets"         "library.secret"
      "trustBundles"    "library.trustBundle"
      "workers"         "library.worker"
      "workloads"       "library.workload" }}
{{- range $section, $entries := omit .Description "podTemplates" "jobSchedulingKeys" }}
  {{- if not (hasKey $templates $section) }}{{ fail (printf "%s is not a section of a description" $section) }}{{ end }}
  {{- range $entries }}
---
{{ include (get $templates $section) . }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Sets the keys that a dict lacks. Unlike merge, this keeps a 0 or a false. Takes a list of the dict and the defaults. */}}
{{- define "library.setDefaults" -}}
{{- range $key, $value := last . }}
  {{- if not (hasKey (first $) $key) }}{{ $_ := set (first $) $key $value }}{{ end }}
{{- end }}
{{- end }}

{{/*
Replaces a path such as spec.api by the value that the spec has there, if any. A description names users' options by their
path because fromYaml would round their large numbers. Takes a list of the root, a dict, and the key that holds the path.
*/}}
{{- define "library.resolvePath" -}}
{{- $holder := index . 1 }}
{{- $key := index . 2 }}
{{- with index $holder $key }}
  {{- $value := (first $).Values.AsMap }}
  {{- range splitList "." . | rest }}
    {{- if hasPrefix "[" . }}{{ $value = index $value (trimAll "[]" . | atoi) }}{{ else }}{{ $value = index ($value | default dict) . }}{{ end }}
  {{- end }}
  {{- $_ := set $holder $key $value }}
{{- end }}
{{- end }}

{{/* Any other object. Takes an entry of objects. */}}
{{- define "library.object" -}}
apiVersion: {{ .apiVersion }}
kind: {{ .kind }}
{{ include "library.metadata" . }}
{{- with .settingsPath }}
    windlass.dev/spec-path: {{ quote . }}
{{- end }}
{{- with .data }}
data:
  {{- toYaml . | nindent 2 }}
{{- else }}
spec:
  {{- include "library.nestedSpec" . | nindent 2 }}
  {{- with .selects }}
  selector:
    {{- include "library.labels" (dict "root" $.root "component" .) | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}

{{/* An entry's spec, with the fields of its settings and the fields that it inherits from the resource's own spec. */}}
{{- define "library.nestedSpec" -}}
{{- $spec := deepCopy (.spec | default dict) }}
{{- include "library.setDefaults" (list $spec (omit .settings "configTemplates")) }}
{{- range .omit }}{{ $_ := unset $spec . }}{{ end }}
{{- range .inherit }}{{ include "library.setDefaults" (list $spec (pick $.root.Values.AsMap .)) }}{{ end }}
{{- toYaml $spec }}
{{- end }}
