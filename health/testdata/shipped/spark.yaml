- name: completed
  state: Available
  object:
    apiVersion: sparkoperator.k8s.io/v1beta2
    kind: SparkApplication
    metadata: {name: a, generation: 2}
    status: {applicationState: {state: COMPLETED}}
- name: unfinished
  state: NotYet
  object:
    apiVersion: sparkoperator.k8s.io/v1beta2
    kind: SparkApplication
    metadata: {name: a, generation: 2}
    status: {applicationState: {state: RUNNING}}
- name: meant to keep running
  state: Available
  object:
    apiVersion: sparkoperator.k8s.io/v1beta2
    kind: SparkApplication
    metadata: {name: a, generation: 2}
    spec: {restartPolicy: {type: Always}}
    status: {applicationState: {state: RUNNING}, executorState: {e: RUNNING}}
- name: waiting for an executor
  state: NotYet
  object:
    apiVersion: sparkoperator.k8s.io/v1beta2
    kind: SparkApplication
    metadata: {name: a, generation: 2}
    spec: {restartPolicy: {type: Always}}
    status: {applicationState: {state: RUNNING}, executorState: {e: PENDING}}
- name: may be submitted again
  state: NotYet
  object:
    apiVersion: sparkoperator.k8s.io/v1beta2
    kind: SparkApplication
    metadata: {name: a, generation: 2}
    status: {applicationState: {state: SUBMISSION_FAILED}}
- name: the first spec failed
  state: Failed
  final: true
  object:
    apiVersion: sparkoperator.k8s.io/v1beta2
    kind: SparkApplication
    metadata: {name: a, generation: 1}
    status: {applicationState: {state: FAILED}}
- name: this or an earlier spec failed
  state: Failed
  object:
    apiVersion: sparkoperator.k8s.io/v1beta2
    kind: SparkApplication
    metadata: {name: a, generation: 2}
    status: {applicationState: {state: FAILED}}
- name: suspended
  state: Suspended
  object: {apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, metadata: {name: a, generation: 2}, spec: {suspend: true}}
- name: scheduled
  state: Available
  object:
    apiVersion: sparkoperator.k8s.io/v1beta2
    kind: ScheduledSparkApplication
    metadata: {name: a, generation: 2}
    status: {scheduleState: Scheduled}
- name: a bad schedule
  state: Failed
  object:
    apiVersion: sparkoperator.k8s.io/v1beta2
    kind: ScheduledSparkApplication
    metadata: {name: a, generation: 2}
    status: {scheduleState: FailedValidation, reason: too few fields}
- name: ready
  state: Available
  object: {apiVersion: sparkoperator.k8s.io/v1alpha1, kind: SparkConnect, metadata: {name: a, generation: 2}, status: {state: Ready}}
- name: failed
  state: Failed
  object: {apiVersion: sparkoperator.k8s.io/v1alpha1, kind: SparkConnect, metadata: {name: a, generation: 2}, status: {state: Failed}}
