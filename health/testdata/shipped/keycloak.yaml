- name: rolled out
  state: Available
  object:
    apiVersion: k8s.keycloak.org/v2alpha1
    kind: Keycloak
    metadata: {name: a, generation: 2}
    status:
      observedGeneration: 2
      conditions:
        - {type: Ready, status: 'True'}
        - {type: HasErrors, status: 'False'}
        - {type: RollingUpdate, status: 'False'}
  related:
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: a, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
- name: ready by the earlier StatefulSet
  state: NotYet
  object:
    apiVersion: k8s.keycloak.org/v2alpha1
    kind: Keycloak
    metadata: {name: a, generation: 2}
    status:
      observedGeneration: 2
      conditions:
        - {type: Ready, status: 'True'}
        - {type: HasErrors, status: 'False'}
        - {type: RollingUpdate, status: 'False'}
  related:
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: a, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
- name: rolling
  state: NotYet
  object:
    apiVersion: k8s.keycloak.org/v2alpha1
    kind: Keycloak
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Ready, status: 'True'}
        - {type: HasErrors, status: 'False'}
        - {type: RollingUpdate, status: 'True'}
- name: boolean conditions
  state: Available
  object:
    apiVersion: k8s.keycloak.org/v2alpha1
    kind: Keycloak
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: true}, {type: HasErrors, status: false}]}
- name: an error beside the earlier Ready
  state: Failed
  object:
    apiVersion: k8s.keycloak.org/v2alpha1
    kind: Keycloak
    metadata: {name: a, generation: 2}
    status:
      observedGeneration: 2
      conditions:
        - {type: Ready, status: 'True', observedGeneration: 1}
        - {type: HasErrors, status: 'True', observedGeneration: 2, message: refused}
- name: paused
  state: Suspended
  object: {apiVersion: k8s.keycloak.org/v2alpha1, kind: Keycloak, metadata: {name: a, generation: 2, annotations: {operator.keycloak.org/pause: 'true'}}}
- name: imported
  state: Available
  object:
    apiVersion: k8s.keycloak.org/v2alpha1
    kind: KeycloakRealmImport
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Done, status: 'True'}, {type: Started, status: 'False'}, {type: HasErrors, status: 'False'}]}
- name: waiting for the server
  state: NotYet
  object:
    apiVersion: k8s.keycloak.org/v2alpha1
    kind: KeycloakRealmImport
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Done, status: 'False'}, {type: HasErrors, status: 'True', message: Deployment not yet ready}]}
- name: the Job failed
  state: Failed
  object:
    apiVersion: k8s.keycloak.org/v2alpha1
    kind: KeycloakRealmImport
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Done, status: 'False'}, {type: HasErrors, status: 'True', message: Import Job failed}]}
- name: written
  state: Available
  object:
    apiVersion: k8s.keycloak.org/v2alpha1
    kind: KeycloakOIDCClient
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 2, conditions: [{type: HasErrors, status: 'False'}]}
- name: the server is starting
  state: NotYet
  object:
    apiVersion: k8s.keycloak.org/v2alpha1
    kind: KeycloakOIDCClient
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: HasErrors, status: 'True', message: Connection refused}]}
- name: refused
  state: Failed
  object:
    apiVersion: k8s.keycloak.org/v2alpha1
    kind: KeycloakOIDCClient
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: HasErrors, status: 'True', message: status code 400}]}
- name: written
  state: Available
  object:
    apiVersion: k8s.keycloak.org/v2alpha1
    kind: KeycloakSAMLClient
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 2, conditions: [{type: HasErrors, status: 'False'}]}
- name: legacy, ready
  state: Available
  object:
    apiVersion: keycloak.org/v1alpha1
    kind: Keycloak
    metadata: {name: a, generation: 2}
    status: {phase: reconciling, ready: true}
  related:
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: keycloak, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
- name: legacy, a pod is not ready
  state: NotYet
  object:
    apiVersion: keycloak.org/v1alpha1
    kind: Keycloak
    metadata: {name: a, generation: 2}
    status: {phase: reconciling, ready: true}
  related:
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: keycloak, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1}
- name: legacy, unmanaged
  state: Available
  object:
    apiVersion: keycloak.org/v1alpha1
    kind: Keycloak
    metadata: {name: a, generation: 2}
    spec: {unmanaged: true}
    status: {phase: reconciling, ready: true}
  related: []
- name: legacy, failing
  state: Failed
  object:
    apiVersion: keycloak.org/v1alpha1
    kind: Keycloak
    metadata: {name: a, generation: 2}
    status: {phase: failing, ready: false}
- name: ready
  state: Available
  object:
    apiVersion: keycloak.org/v1alpha1
    kind: KeycloakRealm
    metadata: {name: a, generation: 2}
    status: {phase: reconciling, ready: true}
- name: the server is starting
  state: NotYet
  object:
    apiVersion: keycloak.org/v1alpha1
    kind: KeycloakRealm
    metadata: {name: a, generation: 2}
    status: {phase: failing, ready: false, message: error performing token request}
- name: reconciled
  state: Available
  object:
    apiVersion: keycloak.org/v1alpha1
    kind: KeycloakUser
    metadata: {name: a, generation: 2}
    status: {phase: reconciled}
- name: refused
  state: Failed
  object:
    apiVersion: keycloak.org/v1alpha1
    kind: KeycloakUser
    metadata: {name: a, generation: 2}
    status: {phase: failing, message: 409 Conflict}
