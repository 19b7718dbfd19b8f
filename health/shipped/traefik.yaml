# Source: traefik/traefik, pkg/provider/kubernetes/crd, in v2 and v3.

# No kind has a status, in either the present group or that of v2.
- {apiVersion: traefik.io/v1alpha1, current: 'true'}
- {apiVersion: traefik.containo.us/v1alpha1, current: 'true'}
