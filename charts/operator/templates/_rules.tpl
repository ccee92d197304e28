{{/* What the operator may do in a namespace that it reconciles. */}}
{{- define "operator.namespacedRules" -}}
{{- $kinds := include "operator.kinds" . | fromYaml }}
{{- $read := "[get, list, watch]" }}
{{- $manage := "[get, list, watch, create, update, patch, delete]" -}}
# What the charts render.
- apiGroups: [""]
  resources: [configmaps, secrets, services]
  verbs: {{ $manage }}
- apiGroups: [apps]
  resources: [daemonsets, deployments, statefulsets]
  verbs: {{ $manage }}
- apiGroups: [batch]
  resources: [cronjobs, jobs]
  verbs: {{ $manage }}
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: {{ $manage }}
- apiGroups: [networking.k8s.io]
  resources: [ingresses, networkpolicies]
  verbs: {{ $manage }}
- apiGroups: [cert-manager.io]
  resources: [certificates]
  verbs: {{ $manage }}
- apiGroups: [gateway.networking.k8s.io]
  resources: [backendtlspolicies, httproutes]
  verbs: {{ $manage }}
- apiGroups: [monitoring.coreos.com]
  resources: [servicemonitors]
  verbs: {{ $manage }}
- apiGroups: [traefik.io]
  resources: [serverstransports]
  verbs: {{ $manage }}
- apiGroups: [infra.yaook.cloud]
  resources: {{ index $kinds "infra.yaook.cloud" | toJson }}
  verbs: {{ $manage }}
- apiGroups: [yaook.cloud]
  resources: [keystoneendpoints, keystoneusers]
  verbs: {{ $manage }}
# What a Cloud renders.
- apiGroups: [yaook.cloud]
  resources:
    {{- range index $kinds "yaook.cloud" }}
    {{- if and (hasSuffix "deployments" .) (ne . "externalkeystonedeployments") }}
    - {{ . }}
    {{- end }}
    {{- end }}
  verbs: {{ $manage }}
- apiGroups: [windlass.dev]
  resources: [cloudcontents, openstackexporters]
  verbs: {{ $manage }}
- apiGroups: [compute.yaook.cloud, network.yaook.cloud]
  resources: {{ concat (index $kinds "network.yaook.cloud") (index $kinds "compute.yaook.cloud") | toJson }}
  verbs: {{ $manage }}
# The ServiceAccount of privileged pods, which it never changes or deletes.
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [get, list, watch, create]
# A StatefulSet cannot grow its own claims, nor know that a member has left for good.
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [update, delete]
# The volume for backups, and the log through which a restore's Job hands over the sealed keys.
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [create]
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
# The members of a clustered server get their orders in an annotation, and restart one at a time.
- apiGroups: [""]
  resources: [pods]
  verbs: [patch, delete]

# What it reconciles. An owner reference that blocks deletion takes the right to update the owner's finalizers.
{{- range $group, $plurals := $kinds }}
- apiGroups: [{{ $group }}]
  resources: {{ toJson $plurals }}
  verbs: [get, list, watch, update, patch]
- apiGroups: [{{ $group }}]
  resources:
    {{- range $plurals }}
    - {{ . }}/status
    - {{ . }}/finalizers
    {{- end }}
  verbs: [update, patch]
{{- end }}

# What it reads to name the cause of a wait or a failure, and how it reports that.
- apiGroups: [""]
  resources: [persistentvolumeclaims, pods]
  verbs: {{ $read }}
- apiGroups: [cert-manager.io]
  resources: [issuers]
  verbs: {{ $read }}
- apiGroups: [""]
  resources: [events]
  verbs: [list]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [create, patch]
{{- range .Values.extraRules }}
- {{ toJson . }}
{{- end }}
{{- end }}

{{/* What it may do with objects that have no namespace. */}}
{{- define "operator.clusterRules" -}}
{{- $kinds := include "operator.kinds" . | fromYaml }}
{{- $read := "[get, list, watch]" -}}
# Its UID tells this cluster's users and endpoints from others in a shared Keystone.
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [kube-system]
  verbs: [get]

# What it reads to name the cause of a wait.
- apiGroups: [""]
  resources: [nodes]
  verbs: {{ $read }}
- apiGroups: [storage.k8s.io]
  resources: [storageclasses]
  verbs: {{ $read }}
- apiGroups: [cert-manager.io]
  resources: [clusterissuers]
  verbs: {{ $read }}
- apiGroups: [networking.k8s.io]
  resources: [ingressclasses]
  verbs: {{ $read }}

- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: {{ $read }}
{{- if not .Values.skipCRDs }}
# Names can restrict "create" only because server-side apply has the name in its request's path.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames:
    {{- range $group, $plurals := $kinds }}
    {{- range $plurals }}
    - {{ . }}.{{ $group }}
    {{- end }}
    {{- end }}
  verbs: [create, patch]
{{- end }}
{{- if .Values.webhook.enabled }}

# Its own webhook, which gets its caBundle from the operator and owns the Secret of the certificate.
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [{{ .Release.Name | quote }}]
  {{- if or .Values.webhook.issuerRef .Values.webhook.selfSigned }}
  verbs: [get]
  {{- else }}
  verbs: [get, patch]
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations/finalizers]
  resourceNames: [{{ .Release.Name | quote }}]
  verbs: [update]
  {{- end }}
{{- end }}
{{- end }}

{{/* What it may do in its own namespace: lead, and keep its webhook's certificate. */}}
{{- define "operator.ownRules" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
{{- if .Values.webhook.enabled }}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, create, update]
{{- end }}
{{- end }}
