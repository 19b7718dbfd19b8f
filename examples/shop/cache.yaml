---
apiVersion: example.com/v1
kind: Cache
metadata:
  name: sessions
  namespace: shop
spec:
  megabytes: 64
---
# With no status subresource, a Cache is data: there is no controller to wait for.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: caches.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Cache, plural: caches, singular: cache}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                megabytes: {type: integer, minimum: 1}
