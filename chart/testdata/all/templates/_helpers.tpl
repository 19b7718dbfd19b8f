{{- define "all.pod" -}}
restartPolicy: Never
containers: [{name: app, image: {{ . | quote }}}]
{{- end }}
