# Source: kubernetes-sigs/external-dns, apis/v1alpha1 and source/crd.go.

# The status has only the generation that was read. It does not say whether the DNS provider took the records.
- {apiVersion: externaldns.k8s.io/v1alpha1, kind: DNSEndpoint, current: 'status.observedGeneration > 0'}
