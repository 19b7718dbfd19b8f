- name: synced
  state: Available
  object:
    apiVersion: external-secrets.io/v1
    kind: ExternalSecret
    metadata: {name: a, generation: 2}
    status: {syncedResourceVersion: 2-abc, conditions: [{type: Ready, status: 'True', reason: SecretSynced}]}
- name: synced for an earlier spec
  state: NotYet
  object:
    apiVersion: external-secrets.io/v1
    kind: ExternalSecret
    metadata: {name: a, generation: 2}
    status: {syncedResourceVersion: 1-abc, conditions: [{type: Ready, status: 'True', reason: SecretSynced}]}
- name: created once
  state: Available
  object:
    apiVersion: external-secrets.io/v1
    kind: ExternalSecret
    metadata: {name: a, generation: 2}
    spec: {refreshPolicy: CreatedOnce}
    status: {syncedResourceVersion: 1-abc, conditions: [{type: Ready, status: 'True', reason: SecretSynced}]}
- name: never refreshed
  state: Available
  object:
    apiVersion: external-secrets.io/v1
    kind: ExternalSecret
    metadata: {name: a, generation: 2}
    spec: {refreshInterval: 0s}
    status: {syncedResourceVersion: 1-abc, conditions: [{type: Ready, status: 'True', reason: SecretSynced}]}
- name: no Secret to merge into
  state: NotYet
  object:
    apiVersion: external-secrets.io/v1
    kind: ExternalSecret
    metadata: {name: a, generation: 2}
    status: {syncedResourceVersion: 2-abc, conditions: [{type: Ready, status: 'True', reason: SecretMissing}]}
- name: the provider refuses
  state: Failed
  object:
    apiVersion: external-secrets.io/v1
    kind: ExternalSecret
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: SecretSyncedError}]}
- name: no status
  state: Available
  object: {apiVersion: generators.external-secrets.io/v1alpha1, kind: Password, metadata: {name: a, generation: 2}}
- name: pushed
  state: Available
  object:
    apiVersion: external-secrets.io/v1alpha1
    kind: PushSecret
    metadata: {name: a, generation: 2}
    status: {syncedResourceVersion: 2-abc, conditions: [{type: Ready, status: 'True'}]}
- name: pushed for an earlier spec
  state: NotYet
  object:
    apiVersion: external-secrets.io/v1alpha1
    kind: PushSecret
    metadata: {name: a, generation: 2}
    status: {syncedResourceVersion: 1-abc, conditions: [{type: Ready, status: 'True'}]}
- name: no source yet
  state: NotYet
  object:
    apiVersion: external-secrets.io/v1alpha1
    kind: PushSecret
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: Errored, message: could not get source secret}]}
- name: the provider refuses
  state: Failed
  object:
    apiVersion: external-secrets.io/v1alpha1
    kind: PushSecret
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: Errored}]}
- name: valid
  state: Available
  object:
    apiVersion: external-secrets.io/v1
    kind: SecretStore
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: valid
  state: Available
  object:
    apiVersion: external-secrets.io/v1beta1
    kind: ClusterSecretStore
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: invalid
  state: Failed
  object:
    apiVersion: external-secrets.io/v1
    kind: SecretStore
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: InvalidProviderConfig}]}
- name: created everywhere
  state: Available
  object:
    apiVersion: external-secrets.io/v1
    kind: ClusterExternalSecret
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: created everywhere
  state: Available
  object:
    apiVersion: external-secrets.io/v1alpha1
    kind: ClusterPushSecret
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: one namespace fails
  state: Failed
  object:
    apiVersion: external-secrets.io/v1beta1
    kind: ClusterExternalSecret
    metadata: {name: a, generation: 2}
    status: {failedNamespaces: [{namespace: b, reason: taken}], conditions: [{type: Ready, status: 'True'}]}
