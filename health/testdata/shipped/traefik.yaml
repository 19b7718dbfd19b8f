- name: no status
  state: Available
  object: {apiVersion: traefik.io/v1alpha1, kind: IngressRoute, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: traefik.io/v1alpha1, kind: Middleware, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: traefik.containo.us/v1alpha1, kind: IngressRoute, metadata: {name: a, generation: 2}}
