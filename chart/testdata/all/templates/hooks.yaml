{{- range $name, $hook := dict
  "hook-install" (list "pre-install" "0" "")
  "hook-b" (list "pre-install, Pre-Upgrade" "0" "hook-succeeded")
  "hook-z" (list "pre-install,pre-upgrade,post-upgrade" "-5" "before-hook-creation,hook-succeeded")
  "hook-ten" (list "post-install,post-upgrade" "10" "before-hook-creation")
  "hook-two" (list "post-install,post-upgrade" "2" "")
  "hook-back" (list "pre-rollback,post-rollback" "x" "")
  "hook-unknown" (list "crd-install" "0" "")
  "hook-gone" (list "pre-delete,post-delete" "0" "hook-succeeded") }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  annotations:
    helm.sh/hook: {{ index $hook 0 }}
    helm.sh/hook-weight: {{ index $hook 1 | quote }}
    {{- with index $hook 2 }}
    helm.sh/hook-delete-policy: {{ . }}
    {{- end }}
data: {revision: {{ $.Release.Revision | quote }}}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hook-migrate
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "1", helm.sh/hook-delete-policy: "before-hook-creation,hook-failed"}
spec:
  backoffLimit: 0
  template:
    spec: {{- include "all.pod" .Values.migration | nindent 6 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hook-migrate
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "1", helm.sh/hook-delete-policy: hook-succeeded}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hook-shared
  annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}
---
apiVersion: v1
kind: Pod
metadata:
  name: hook-test
  annotations: {helm.sh/hook: test}
spec: {{- include "all.pod" .Values.check | nindent 2 }}
