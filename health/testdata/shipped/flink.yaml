- name: running
  state: Available
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {reconciliationStatus: {state: DEPLOYED}, jobManagerDeploymentStatus: READY, jobStatus: {state: RUNNING}}
- name: a session cluster
  state: Available
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {}
    status: {reconciliationStatus: {state: DEPLOYED}, jobManagerDeploymentStatus: READY}
- name: finished and cleaned up
  state: Available
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {reconciliationStatus: {state: DEPLOYED}, jobManagerDeploymentStatus: MISSING, jobStatus: {state: FINISHED}}
- name: stable, but restarting
  state: NotYet
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {lifecycleState: STABLE, reconciliationStatus: {state: DEPLOYED}, jobManagerDeploymentStatus: READY, jobStatus: {state: RESTARTING}}
- name: stopped for an upgrade
  state: NotYet
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {reconciliationStatus: {state: UPGRADING}, jobManagerDeploymentStatus: READY, jobStatus: {state: FINISHED}}
- name: an older operator deployed the last spec
  state: NotYet
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {reconciliationStatus: {state: DEPLOYED, lastReconciledSpec: '{"resource_metadata":{"metadata":{"generation":1}}}'}, jobManagerDeploymentStatus: READY, jobStatus: {state: RUNNING}}
- name: an older operator deployed this spec
  state: Available
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {reconciliationStatus: {state: DEPLOYED, lastReconciledSpec: '{"resource_metadata":{"metadata":{"generation":2}}}'}, jobManagerDeploymentStatus: READY, jobStatus: {state: RUNNING}}
- name: the new spec is invalid
  state: Failed
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {observedGeneration: 1, error: 'ValidationException: no slots', reconciliationStatus: {state: DEPLOYED}, jobManagerDeploymentStatus: READY, jobStatus: {state: RUNNING}}
- name: rolled back
  state: Failed
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {reconciliationStatus: {state: ROLLED_BACK}, jobManagerDeploymentStatus: READY, jobStatus: {state: RUNNING}}
- name: the JobManager cannot start
  state: Failed
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {reconciliationStatus: {state: DEPLOYED}, jobManagerDeploymentStatus: ERROR}
- name: the first deployment failed
  state: Failed
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {lifecycleState: FAILED, error: no jar}
- name: created suspended
  state: Suspended
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {job: {state: suspended}}
    status: {lifecycleState: CREATED}
- name: refused by the first release
  state: NotYet
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {reconciliationStatus: {success: false}, jobStatus: {state: RUNNING}}
- name: running, by the first release
  state: Available
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {reconciliationStatus: {success: true, lastReconciledSpec: {image: a}}, jobStatus: {state: RUNNING}}
- name: running
  state: Available
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkSessionJob
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {reconciliationStatus: {state: DEPLOYED}, jobStatus: {state: RUNNING}}
- name: failed
  state: Failed
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkSessionJob
    metadata: {name: a, generation: 2}
    spec: {job: {state: running}}
    status: {reconciliationStatus: {state: DEPLOYED}, jobStatus: {state: FAILED}}
- name: active
  state: Available
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkBlueGreenDeployment
    metadata: {name: a, generation: 2}
    status: {blueGreenState: ACTIVE_GREEN, jobStatus: {state: RUNNING}}
- name: switching
  state: NotYet
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkBlueGreenDeployment
    metadata: {name: a, generation: 2}
    status: {blueGreenState: SAVEPOINTING_BLUE, jobStatus: {state: RUNNING}}
- name: given up
  state: Failed
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkBlueGreenDeployment
    metadata: {name: a, generation: 2}
    status: {blueGreenState: ACTIVE_BLUE, jobStatus: {state: FAILING}}
- name: suspended
  state: Suspended
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkBlueGreenDeployment
    metadata: {name: a, generation: 2}
    spec: {template: {spec: {job: {state: suspended}}}}
- name: done
  state: Available
  object: {apiVersion: flink.apache.org/v1beta1, kind: FlinkStateSnapshot, metadata: {name: a, generation: 2}, status: {state: COMPLETED}}
- name: to be tried again
  state: NotYet
  object: {apiVersion: flink.apache.org/v1beta1, kind: FlinkStateSnapshot, metadata: {name: a, generation: 2}, status: {state: FAILED, failures: 1}}
- name: out of tries
  state: Failed
  final: true
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkStateSnapshot
    metadata: {name: a, generation: 2}
    spec: {backoffLimit: 0}
    status: {state: FAILED, failures: 1}
- name: abandoned
  state: Failed
  final: true
  object: {apiVersion: flink.apache.org/v1beta1, kind: FlinkStateSnapshot, metadata: {name: a, generation: 2}, status: {state: ABANDONED}}
