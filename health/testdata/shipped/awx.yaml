- name: finished, judged alone
  state: Available
  object:
    apiVersion: awx.ansible.com/v1beta1
    kind: AWX
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Running, status: 'True', reason: Successful}
        - {type: Successful, status: 'True', reason: Successful}
        - {type: Failure, status: 'False'}
- name: rolled out
  state: Available
  object:
    apiVersion: awx.ansible.com/v1beta1
    kind: AWX
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Running, status: 'True', reason: Successful}
        - {type: Successful, status: 'True', reason: Successful}
        - {type: Failure, status: 'False'}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a-web, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a-task, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
- name: finished before its pods are ready
  state: NotYet
  object:
    apiVersion: awx.ansible.com/v1beta1
    kind: AWX
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Running, status: 'True', reason: Successful}
        - {type: Successful, status: 'True', reason: Successful}
        - {type: Failure, status: 'False'}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a-web, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a-task, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1}
- name: finished, with no Deployment
  state: NotYet
  object:
    apiVersion: awx.ansible.com/v1beta1
    kind: AWX
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Running, status: 'True', reason: Successful}
        - {type: Successful, status: 'True', reason: Successful}
        - {type: Failure, status: 'False'}
  related: []
- name: an old release
  state: Available
  object:
    apiVersion: awx.ansible.com/v1beta1
    kind: AWX
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Running, status: 'True', reason: Successful}]}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
- name: the first run, with no message
  state: NotYet
  object:
    apiVersion: awx.ansible.com/v1beta1
    kind: AWX
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Running, status: 'True', reason: Running}]}
- name: running again after a failure
  state: NotYet
  object:
    apiVersion: awx.ansible.com/v1beta1
    kind: AWX
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Failure, status: 'True', reason: Failed}
        - {type: Successful, status: 'False'}
        - {type: Running, status: 'True', reason: Running}
- name: the run failed
  state: Failed
  object:
    apiVersion: awx.ansible.com/v1beta1
    kind: AWX
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Running, status: 'False', reason: Running}
        - {type: Failure, status: 'True', reason: Failed}
        - {type: Successful, status: 'False'}
- name: rolled out
  state: Available
  object:
    apiVersion: awx.ansible.com/v1alpha1
    kind: AWXMeshIngress
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Running, status: 'True', reason: Successful}
        - {type: Successful, status: 'True', reason: Successful}
        - {type: Failure, status: 'False'}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
- name: finished
  state: Available
  object:
    apiVersion: awx.ansible.com/v1beta1
    kind: AWXBackup
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Running, status: 'True', reason: Successful}
        - {type: Successful, status: 'True', reason: Successful}
        - {type: Failure, status: 'False'}
  related: []
