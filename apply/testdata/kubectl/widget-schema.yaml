{type: object, properties: {
  status: {type: object},
  spec: {type: object, properties: {
    size: {type: integer, default: 1},
    note: {type: string, nullable: true},
    tls: {type: object, properties: {secret: {type: string}, issuer: {type: object, properties: {name: {type: string}}}}},
    retry: {type: object, default: {}, properties: {attempts: {type: integer, default: 3}, backoff: {type: string}}},
    target: {type: object, x-kubernetes-map-type: atomic, properties: {name: {type: string}, kind: {type: string, default: Service}}},
    labels: {type: object, additionalProperties: {type: string}},
    hosts: {type: array, x-kubernetes-list-type: set, items: {type: string}},
    steps: {type: array, items: {type: object, properties: {run: {type: string}, shell: {type: string, default: sh}}}},
    ports: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: {type: object, required: [name], properties: {
      name: {type: string}, port: {type: integer}, protocol: {type: string, default: TCP},
      options: {type: object, additionalProperties: {type: string}}}}},
    peers: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name, zone], items: {type: object, required: [name], properties: {
      name: {type: string}, zone: {type: string, default: local}, weight: {type: integer}}}},
    values: {type: object, x-kubernetes-preserve-unknown-fields: true}}}}}
