# Source: traefik/traefik-helm-chart, traefik/crds.

# No kind of the group has a status.
- {apiVersion: traefik.io/v1alpha1, current: 'true'}
