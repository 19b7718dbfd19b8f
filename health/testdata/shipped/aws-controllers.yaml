- name: synced, with advice
  state: Available
  object:
    apiVersion: s3.services.k8s.aws/v1alpha1
    kind: Bucket
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: ACK.ResourceSynced, status: 'True'}
        - {type: ACK.Advisory, status: 'True'}
        - {type: ACK.Terminal, status: 'False'}
- name: terminal
  state: Failed
  final: true
  object:
    apiVersion: s3.services.k8s.aws/v1alpha1
    kind: Bucket
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: ACK.Terminal, status: 'True', message: the name is not valid}
        - {type: ACK.ResourceSynced, status: 'False'}
- name: retrying
  state: NotYet
  object:
    apiVersion: s3.services.k8s.aws/v1alpha1
    kind: Bucket
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: ACK.Recoverable, status: 'True', message: throttled}
        - {type: ACK.ResourceSynced, status: 'True'}
- name: being created
  state: NotYet
  object:
    apiVersion: rds.services.k8s.aws/v1alpha1
    kind: DBInstance
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ACK.ResourceSynced, status: 'False'}]}
- name: backing up
  state: Available
  object:
    apiVersion: rds.services.k8s.aws/v1alpha1
    kind: DBInstance
    metadata: {name: a, generation: 2}
    status: {dbInstanceStatus: backing-up, conditions: [{type: ACK.ResourceSynced, status: 'True'}]}
- name: a reference is on its way
  state: NotYet
  object:
    apiVersion: rds.services.k8s.aws/v1alpha1
    kind: DBInstance
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ACK.ReferencesResolved, status: Unknown}]}
- name: a reference is terminal
  state: Failed
  object:
    apiVersion: rds.services.k8s.aws/v1alpha1
    kind: DBInstance
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ACK.ReferencesResolved, status: 'False'}]}
- name: adopted
  state: Available
  object:
    apiVersion: services.k8s.aws/v1alpha1
    kind: AdoptedResource
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ACK.Adopted, status: 'True'}]}
- name: not adopted
  state: Failed
  object:
    apiVersion: services.k8s.aws/v1alpha1
    kind: AdoptedResource
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ACK.Adopted, status: 'False', message: not found}]}
- name: exported
  state: Available
  object:
    apiVersion: services.k8s.aws/v1alpha1
    kind: FieldExport
    metadata: {name: a, generation: 2}
    status: {conditions: []}
- name: no status
  state: NotYet
  object: {apiVersion: services.k8s.aws/v1alpha1, kind: FieldExport, metadata: {name: a, generation: 2}}
- name: the field is not there
  state: NotYet
  object:
    apiVersion: services.k8s.aws/v1alpha1
    kind: FieldExport
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ACK.Recoverable, status: 'True', message: no such path}]}
- name: no status
  state: Available
  object: {apiVersion: services.k8s.aws/v1alpha1, kind: IAMRoleSelector, metadata: {name: a, generation: 2}}
