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
  object:
    apiVersion: cert-manager.io/v1
    kind: CertificateRequest
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Denied, status: 'True'}]}
- name: failed
  state: Failed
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
  object:
    apiVersion: acme.cert-manager.io/v1
    kind: Order
    metadata: {name: a, generation: 2}
    status: {state: invalid, reason: no such host}
- name: invalid
  state: Failed
  object:
    apiVersion: acme.cert-manager.io/v1
    kind: Challenge
    metadata: {name: a, generation: 2}
    status: {state: invalid, reason: no such host}
