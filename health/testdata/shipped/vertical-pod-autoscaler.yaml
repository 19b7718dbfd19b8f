- name: recommending
  state: Available
  object:
    apiVersion: autoscaling.k8s.io/v1
    kind: VerticalPodAutoscaler
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: RecommendationProvided, status: 'True'}, {type: LowConfidence, status: 'True'}]}
- name: no samples yet
  state: NotYet
  object:
    apiVersion: autoscaling.k8s.io/v1
    kind: VerticalPodAutoscaler
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: RecommendationProvided, status: 'False'}]}
- name: the target is idle
  state: Available
  object:
    apiVersion: autoscaling.k8s.io/v1
    kind: VerticalPodAutoscaler
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: RecommendationProvided, status: 'False'}, {type: NoPodsMatched, status: 'True'}]}
- name: no target yet
  state: NotYet
  object:
    apiVersion: autoscaling.k8s.io/v1
    kind: VerticalPodAutoscaler
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ConfigUnsupported, status: 'True', message: not found}, {type: NoPodsMatched, status: 'True'}]}
- name: a wrong target
  state: Failed
  object:
    apiVersion: autoscaling.k8s.io/v1
    kind: VerticalPodAutoscaler
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ConfigUnsupported, status: 'True', message: the ReplicaSet has a parent}]}
- name: no status
  state: Available
  object: {apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscalerCheckpoint, metadata: {name: a, generation: 2}}
