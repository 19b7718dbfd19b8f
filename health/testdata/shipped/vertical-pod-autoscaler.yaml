- name: recommending
  state: Available
  object:
    apiVersion: autoscaling.k8s.io/v1
    kind: VerticalPodAutoscaler
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: RecommendationProvided, status: 'True'}, {type: LowConfidence, status: 'True'}]}
- name: no pods yet
  state: NotYet
  object:
    apiVersion: autoscaling.k8s.io/v1
    kind: VerticalPodAutoscaler
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: RecommendationProvided, status: 'False'}, {type: NoPodsMatched, status: 'True'}]}
- name: unsupported
  state: Failed
  object:
    apiVersion: autoscaling.k8s.io/v1
    kind: VerticalPodAutoscaler
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ConfigUnsupported, status: 'True'}]}
