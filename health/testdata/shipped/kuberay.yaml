- name: ready
  state: Available
  object:
    apiVersion: ray.io/v1
    kind: RayCluster
    metadata: {name: a, generation: 2}
    status: {state: ready, desiredWorkerReplicas: 2, availableWorkerReplicas: 2, readyWorkerReplicas: 2, conditions: [{type: HeadPodReady, status: 'True'}]}
- name: ready, by an older operator
  state: Available
  object:
    apiVersion: ray.io/v1
    kind: RayCluster
    metadata: {name: a, generation: 2}
    status: {state: ready, desiredWorkerReplicas: 2, availableWorkerReplicas: 2}
- name: no worker is ready
  state: NotYet
  object:
    apiVersion: ray.io/v1
    kind: RayCluster
    metadata: {name: a, generation: 2}
    status: {state: ready, desiredWorkerReplicas: 2, availableWorkerReplicas: 2, conditions: [{type: HeadPodReady, status: 'True'}]}
- name: the head is down
  state: NotYet
  object:
    apiVersion: ray.io/v1
    kind: RayCluster
    metadata: {name: a, generation: 2}
    status: {state: ready, conditions: [{type: HeadPodReady, status: 'False'}]}
- name: a pod cannot be created
  state: Failed
  object:
    apiVersion: ray.io/v1
    kind: RayCluster
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ReplicaFailure, status: 'True', reason: FailedCreateWorkerPod}]}
- name: failed, by an older operator
  state: Failed
  object: {apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: a, generation: 2}, status: {state: failed}}
- name: suspended
  state: Suspended
  object: {apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: a, generation: 2}, spec: {suspend: true}}
- name: succeeded
  state: Available
  object: {apiVersion: ray.io/v1, kind: RayJob, metadata: {name: a, generation: 2}, status: {jobDeploymentStatus: Complete, jobStatus: SUCCEEDED}}
- name: running
  state: NotYet
  object: {apiVersion: ray.io/v1, kind: RayJob, metadata: {name: a, generation: 2}, status: {jobDeploymentStatus: Running, jobStatus: RUNNING}}
- name: retrying
  state: NotYet
  object: {apiVersion: ray.io/v1, kind: RayJob, metadata: {name: a, generation: 2}, status: {jobDeploymentStatus: Retrying, jobStatus: FAILED}}
- name: past its deadline
  state: Failed
  final: true
  object:
    apiVersion: ray.io/v1
    kind: RayJob
    metadata: {name: a, generation: 2}
    status: {jobDeploymentStatus: Failed, jobStatus: RUNNING, reason: DeadlineExceeded}
- name: stopped
  state: Failed
  object: {apiVersion: ray.io/v1, kind: RayJob, metadata: {name: a, generation: 2}, status: {jobDeploymentStatus: Complete, jobStatus: STOPPED}}
- name: invalid
  state: Failed
  object: {apiVersion: ray.io/v1, kind: RayJob, metadata: {name: a, generation: 2}, status: {jobDeploymentStatus: ValidationFailed}}
- name: serving
  state: Available
  object:
    apiVersion: ray.io/v1
    kind: RayService
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}], activeServiceStatus: {rayClusterName: active, applicationStatuses: {web: {status: RUNNING}}}}
- name: serving, by an older operator
  state: Available
  object: {apiVersion: ray.io/v1, kind: RayService, metadata: {name: a, generation: 2}, status: {serviceStatus: Running}}
- name: redeploying in place
  state: NotYet
  object:
    apiVersion: ray.io/v1
    kind: RayService
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}], activeServiceStatus: {rayClusterName: active, applicationStatuses: {web: {status: DEPLOYING}}}}
- name: a new cluster replaces a broken one
  state: NotYet
  object:
    apiVersion: ray.io/v1
    kind: RayService
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}], activeServiceStatus: {rayClusterName: active, applicationStatuses: {web: {status: DEPLOY_FAILED}}}, pendingServiceStatus: {rayClusterName: b}}
- name: rolling back
  state: NotYet
  object:
    apiVersion: ray.io/v1
    kind: RayService
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}, {type: RollbackInProgress, status: 'True'}]}
- name: the new application failed
  state: Failed
  object:
    apiVersion: ray.io/v1
    kind: RayService
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}], pendingServiceStatus: {rayClusterName: pending, applicationStatuses: {web: {status: DEPLOY_FAILED}}}}
- name: the new spec is invalid
  state: Failed
  object:
    apiVersion: ray.io/v1
    kind: RayService
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1, conditions: [{type: Ready, status: 'False', reason: ValidationFailed, observedGeneration: 1}]}
- name: timed out
  state: Failed
  object:
    apiVersion: ray.io/v1
    kind: RayService
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: InitializingTimeout}]}
- name: no status
  state: Available
  object: {apiVersion: ray.io/v1, kind: RayCronJob, metadata: {name: a, generation: 2}}
