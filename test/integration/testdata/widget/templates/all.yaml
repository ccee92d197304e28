{{- if .Values.broken }}{{ fail "it is broken" }}{{ end }}
{{- $kept := lookup "v1" "Secret" .Release.Namespace "widget" | dig "data" "kept" (randAlphaNum 12 | b64enc) }}
apiVersion: v1
kind: Secret
metadata: {name: widget}
data:
  kept: {{ $kept }}
  random: {{ randAlphaNum 12 | b64enc }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: widget}
data: {{ toJson .Values.settings }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: widget-hook
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
data: {revision: {{ quote .Release.Revision }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: widget-{{ .Release.Namespace }}}
rules: [{apiGroups: [""], resources: [nodes], verbs: [get]}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: widget}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: widget}
  template:
    metadata:
      labels: {app: widget}
    spec:
      containers: [{name: widget, image: widget}]
