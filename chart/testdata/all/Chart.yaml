apiVersion: v2
name: all
version: 1.2.3
appVersion: "4.5"
kubeVersion: ">=1.30.0-0"
dependencies:
  - {name: cache, version: 1.0.0, alias: store, import-values: [shared]}
  - {name: "off", version: 1.0.0, condition: off.enabled}
