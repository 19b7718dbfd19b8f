apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: monitors.operator.example.com
spec:
  group: operator.example.com
  scope: Namespaced
  names: {kind: Monitor, plural: monitors}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Dashboards, type: string, jsonPath: '.status.conditions[?(@.type=="Dashboards")].reason'}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [targets, prometheusURL]
              properties:
                targets:
                  description: The HOST:PORT of each endpoint to scrape.
                  type: array
                  minItems: 1
                  items: {type: string}
                prometheusURL:
                  description: Where the dashboard reads the samples.
                  type: string
                  pattern: ^https?://
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
