- name: no status
  state: NotYet
  object: {apiVersion: secrets.hashicorp.com/v1beta1, kind: VaultStaticSecret, metadata: {name: a, generation: 2}}
- name: synced, before 1.0
  state: Available
  object:
    apiVersion: secrets.hashicorp.com/v1beta1
    kind: VaultStaticSecret
    metadata: {name: a, generation: 2}
    status: {lastGeneration: 2}
- name: an earlier spec is synced
  state: NotYet
  object:
    apiVersion: secrets.hashicorp.com/v1beta1
    kind: VaultStaticSecret
    metadata: {name: a, generation: 2}
    status: {lastGeneration: 1, secretMAC: eA==}
- name: recovered
  state: Available
  object:
    apiVersion: secrets.hashicorp.com/v1beta1
    kind: VaultStaticSecret
    metadata: {name: a, generation: 2}
    status:
      lastGeneration: 2
      conditions:
        - {type: SecretSynced, status: 'False', reason: Synced, message: Vault is sealed}
        - {type: Healthy, status: 'True'}
        - {type: Ready, status: 'True'}
- name: cannot read
  state: Failed
  object:
    apiVersion: secrets.hashicorp.com/v1beta1
    kind: VaultStaticSecret
    metadata: {name: a, generation: 2}
    status:
      lastGeneration: 2
      conditions:
        - {type: SecretSynced, status: 'False', reason: Synced, message: permission denied}
        - {type: Healthy, status: 'False', reason: Unhealthy}
- name: valid
  state: Available
  object:
    apiVersion: secrets.hashicorp.com/v1beta1
    kind: VaultAuth
    metadata: {name: a, generation: 2}
    status: {valid: true, error: ''}
- name: valid for an earlier spec
  state: NotYet
  object:
    apiVersion: secrets.hashicorp.com/v1beta1
    kind: VaultAuth
    metadata: {name: a, generation: 2}
    status: {valid: true, conditions: [{type: Healthy, status: 'True', observedGeneration: 1}]}
- name: not valid
  state: Failed
  object:
    apiVersion: secrets.hashicorp.com/v1beta1
    kind: VaultConnection
    metadata: {name: a, generation: 2}
    status: {valid: false}
- name: valid beside an error
  state: Failed
  object:
    apiVersion: secrets.hashicorp.com/v1beta1
    kind: HCPAuth
    metadata: {name: a, generation: 2}
    status: {valid: true, error: no credentials}
- name: no status
  state: Available
  object: {apiVersion: secrets.hashicorp.com/v1beta1, kind: VaultAuthGlobal, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: secrets.hashicorp.com/v1beta1, kind: CSISecrets, metadata: {name: a, generation: 2}}
