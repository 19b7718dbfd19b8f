- name: issued
  state: Available
  object:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}
- name: ready for an earlier spec
  state: NotYet
  object:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}
- name: being renewed
  state: NotYet
  object:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Ready, status: 'True', observedGeneration: 2}
        - {type: Issuing, status: 'True', reason: Renewing, observedGeneration: 2}
- name: a renewal that failed
  state: Failed
  object:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Ready, status: 'True', observedGeneration: 2}
        - {type: Issuing, status: 'False', reason: Failed, observedGeneration: 2}
- name: a failure of an earlier spec
  state: NotYet
  object:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Ready, status: 'False', reason: DoesNotExist, observedGeneration: 2}
        - {type: Issuing, status: 'False', reason: Failed, observedGeneration: 1}
- name: no status
  state: NotYet
  object: {apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: a, generation: 2}}
- name: issued
  state: Available
  object:
    apiVersion: cert-manager.io/v1
    kind: CertificateRequest
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Approved, status: 'True'}, {type: Ready, status: 'True', reason: Issued}]}
- name: only approved
  state: NotYet
  object:
    apiVersion: cert-manager.io/v1
    kind: CertificateRequest
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Approved, status: 'True'}, {type: Ready, status: 'False', reason: Pending}]}
- name: denied
  state: Failed
  final: true
  object:
    apiVersion: cert-manager.io/v1
    kind: CertificateRequest
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Denied, status: 'True'}]}
- name: failed
  state: Failed
  final: true
  object:
    apiVersion: cert-manager.io/v1
    kind: CertificateRequest
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Approved, status: 'True'}, {type: Ready, status: 'False', reason: Failed}]}
- name: valid
  state: Available
  object: {apiVersion: acme.cert-manager.io/v1, kind: Order, metadata: {name: a, generation: 2}, status: {state: valid}}
- name: valid
  state: Available
  object: {apiVersion: acme.cert-manager.io/v1, kind: Challenge, metadata: {name: a, generation: 2}, status: {state: valid}}
- name: ready to be finalized
  state: NotYet
  object: {apiVersion: acme.cert-manager.io/v1, kind: Order, metadata: {name: a, generation: 2}, status: {state: ready}}
- name: ready to be finalized
  state: NotYet
  object: {apiVersion: acme.cert-manager.io/v1, kind: Challenge, metadata: {name: a, generation: 2}, status: {state: ready}}
- name: invalid
  state: Failed
  final: true
  object:
    apiVersion: acme.cert-manager.io/v1
    kind: Order
    metadata: {name: a, generation: 2}
    status: {state: invalid, reason: no such host}
- name: invalid
  state: Failed
  final: true
  object:
    apiVersion: acme.cert-manager.io/v1
    kind: Challenge
    metadata: {name: a, generation: 2}
    status: {state: invalid, reason: no such host}
- name: ready
  state: Available
  object:
    apiVersion: cert-manager.io/v1
    kind: Issuer
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}
- name: ready
  state: Available
  object:
    apiVersion: cert-manager.io/v1
    kind: ClusterIssuer
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}
- name: ready for an earlier spec
  state: NotYet
  object:
    apiVersion: cert-manager.io/v1
    kind: Issuer
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}
- name: the CA is being issued
  state: NotYet
  object:
    apiVersion: cert-manager.io/v1
    kind: Issuer
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: ErrGetKeyPair}]}
- name: the server is starting
  state: NotYet
  object:
    apiVersion: cert-manager.io/v1
    kind: Issuer
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: VaultError, message: 'dial tcp: refused'}]}
- name: a bad URL
  state: Failed
  object:
    apiVersion: cert-manager.io/v1
    kind: ClusterIssuer
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: InvalidURL}]}
- name: ready
  state: Available
  object:
    apiVersion: policy.cert-manager.io/v1alpha1
    kind: CertificateRequestPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: synced
  state: Available
  object:
    apiVersion: trust.cert-manager.io/v1alpha1
    kind: Bundle
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Synced, status: 'True'}]}
- name: no source yet
  state: NotYet
  object:
    apiVersion: trust.cert-manager.io/v1alpha1
    kind: Bundle
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Synced, status: 'False', reason: SourceNotFound}]}
- name: may not write Secrets
  state: Failed
  object:
    apiVersion: trust.cert-manager.io/v1alpha1
    kind: Bundle
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Synced, status: 'False', reason: SecretTargetsDisabled}]}
