apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec:
  healthCheckExprs:
    - apiVersion: example.com/v1
      kind: Topic
      current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
