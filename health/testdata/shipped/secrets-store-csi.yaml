- name: no status
  state: Available
  object: {apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClass, metadata: {name: a, generation: 2}}
- name: mounted
  state: Available
  object:
    apiVersion: secrets-store.csi.x-k8s.io/v1
    kind: SecretProviderClassPodStatus
    metadata: {name: a, generation: 2}
    status: {podName: p, mounted: true}
- name: not mounted
  state: NotYet
  object:
    apiVersion: secrets-store.csi.x-k8s.io/v1
    kind: SecretProviderClassPodStatus
    metadata: {name: a, generation: 2}
    status: {podName: p}
