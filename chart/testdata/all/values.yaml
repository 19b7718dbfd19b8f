global: {region: eu}
"off": {enabled: false}
image: ready
migration: complete
check: complete
debug: true
dropped: default
greeting: "hello {{ .Release.Name }}"
