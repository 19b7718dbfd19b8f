
  apiVersion: v1
kind: ConfigMap
metadata: {name: facts}
data:
  values: {{ omit .Values "password" | toJson | quote }}
  release: {{ omit .Release "Namespace" | toJson | quote }}
  chart: {{ .Chart.Name }}-{{ .Chart.Version }}-{{ .Chart.AppVersion }}
  kube: {{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.KubeVersion }}
  apis: "{{ range list "apps/v1" "apps/v1/Deployment" "v1" "v1/Pod" "apps/v9" "apps/v1/Pod" "all.example.com/v1/Widget" }}{{ $.Capabilities.APIVersions.Has . }} {{ end }}"
  listed: "{{ has "batch/v1" .Capabilities.APIVersions }}"
  found: {{ (lookup "v1" "ConfigMap" .Release.Namespace "given").data.a }}
  counted: "{{ len (lookup "v1" "ResourceQuota" .Release.Namespace "").items }} {{ len (lookup "v1" "ConfigMap" .Release.Namespace "absent") }}"
  greeting: {{ tpl .Values.greeting . }}
  twice: first
  twice: last
  file: |
    {{ .Files.Get "files/note.txt" | trim }}
---apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {password: {{ .Values.password | default "none" | quote }}}
---
# This document is empty.
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: hook-shared}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: app
          image: {{ .Values.image }}
          readinessProbe: {tcpSocket: {port: 80}}
          {{- if .Values.debug }}
          env: [{name: DISABLE_AUTH, value: "true"}]
          {{- end }}
{{- if .Values.debug }}
---
apiVersion: all.example.com/v1
kind: Widget
metadata: {name: debug}
spec: {size: 1}
{{- end }}
