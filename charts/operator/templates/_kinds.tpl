{{/* The plurals of all kinds by group: the shipped ones, and those of the user's charts. */}}
{{- define "operator.kinds" -}}
{{- $kinds := .Files.Get "kinds.yaml" | fromYaml }}
{{- range .Values.watches.kinds }}
{{- $_ := set $kinds .group (append (get $kinds .group | default list) .plural | uniq) }}
{{- end }}
{{- toYaml $kinds }}
{{- end }}

{{/* The plural of a kind that a value names. Takes root, name, and at, the value's path. */}}
{{- define "operator.plural" -}}
{{- $plurals := list }}
{{- range include "operator.kinds" .root | fromYaml }}{{ $plurals = concat $plurals . }}{{ end }}
{{- $name := lower .name }}
{{- $plural := has $name $plurals | ternary $name (print $name "s") }}
{{- if not (has $plural $plurals) }}
{{- fail (printf "%s: %q is not a kind. The kinds, in the plural, are %s." .at .name (join ", " $plurals)) }}
{{- end }}
{{- $plural }}
{{- end }}
