- name: unsealed
  state: Available
  object:
    apiVersion: bitnami.com/v1alpha1
    kind: SealedSecret
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Synced, status: 'True'}]}
- name: no key fits
  state: Failed
  object:
    apiVersion: bitnami.com/v1alpha1
    kind: SealedSecret
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Synced, status: 'False'}]}
- name: no status
  state: NotYet
  object: {apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: a, generation: 2}}
