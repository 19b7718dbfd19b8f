- name: rolled out in another namespace
  state: Available
  object:
    apiVersion: kiali.io/v1alpha1
    kind: Kiali
    metadata: {name: a, generation: 2}
    spec: {deployment: {instance_name: mesh, namespace: ui}}
    status:
      conditions:
        - {type: Running, status: 'True', reason: Successful}
        - {type: Successful, status: 'True', reason: Successful}
        - {type: Failure, status: 'False'}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: mesh, namespace: ui, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
- name: finished before its pod is ready
  state: NotYet
  object:
    apiVersion: kiali.io/v1alpha1
    kind: Kiali
    metadata: {name: a, generation: 2}
    status:
      deployment: {instanceName: mesh}
      conditions:
        - {type: Running, status: 'True', reason: Successful}
        - {type: Successful, status: 'True', reason: Successful}
        - {type: Failure, status: 'False'}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: mesh, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1}
- name: finished, with no Deployment
  state: NotYet
  object:
    apiVersion: kiali.io/v1alpha1
    kind: Kiali
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Running, status: 'True', reason: Successful}
        - {type: Successful, status: 'True', reason: Successful}
        - {type: Failure, status: 'False'}
  related: []
- name: a remote cluster
  state: Available
  object:
    apiVersion: kiali.io/v1alpha1
    kind: Kiali
    metadata: {name: a, generation: 2}
    status:
      deployment: {remoteClusterResourcesOnly: true}
      conditions:
        - {type: Running, status: 'True', reason: Successful}
        - {type: Successful, status: 'True', reason: Successful}
        - {type: Failure, status: 'False'}
  related: []
- name: an old release, judged alone
  state: Available
  object:
    apiVersion: kiali.io/v1alpha1
    kind: Kiali
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Running, status: 'True', reason: Successful}]}
- name: running again after a failure
  state: NotYet
  object:
    apiVersion: kiali.io/v1alpha1
    kind: Kiali
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Failure, status: 'True', reason: Failed, message: bad strategy}
        - {type: Successful, status: 'False'}
        - {type: Running, status: 'True', reason: Running}
- name: the run failed
  state: Failed
  object:
    apiVersion: kiali.io/v1alpha1
    kind: Kiali
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Running, status: 'False', reason: Running}
        - {type: Failure, status: 'True', reason: Failed, message: bad strategy}
        - {type: Successful, status: 'False'}
- name: rolled out
  state: Available
  object:
    apiVersion: kiali.io/v1alpha1
    kind: OSSMConsole
    metadata: {name: a, generation: 2}
    status:
      deployment: {namespace: ui}
      conditions:
        - {type: Running, status: 'True', reason: Successful}
        - {type: Successful, status: 'True', reason: Successful}
        - {type: Failure, status: 'False'}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: ossmconsole, namespace: ui, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
