# Source: kubernetes-sigs/secrets-store-csi-driver, apis/.

# A class has no status. The driver reads it only when a pod mounts it, so errors show on the pod.
- {apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClass, current: 'true'}
- {apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClassPodStatus, current: 'status.?mounted.orValue(false)'}
