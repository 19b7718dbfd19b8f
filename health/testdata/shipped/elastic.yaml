- name: green
  state: Available
  object:
    apiVersion: elasticsearch.k8s.elastic.co/v1
    kind: Elasticsearch
    metadata: {name: a, generation: 2}
    status: {phase: Ready, health: green, availableNodes: 3}
- name: yellow on one node
  state: Available
  object:
    apiVersion: elasticsearch.k8s.elastic.co/v1
    kind: Elasticsearch
    metadata: {name: a, generation: 2}
    status: {phase: Ready, health: yellow, availableNodes: 1}
- name: yellow on three nodes
  state: NotYet
  object:
    apiVersion: elasticsearch.k8s.elastic.co/v1
    kind: Elasticsearch
    metadata: {name: a, generation: 2}
    status: {phase: Ready, health: yellow, availableNodes: 3}
- name: applying changes
  state: NotYet
  object:
    apiVersion: elasticsearch.k8s.elastic.co/v1
    kind: Elasticsearch
    metadata: {name: a, generation: 2}
    status: {phase: ApplyingChanges, health: green}
- name: invalid
  state: Failed
  object:
    apiVersion: elasticsearch.k8s.elastic.co/v1
    kind: Elasticsearch
    metadata: {name: a, generation: 2}
    status: {phase: Invalid}
- name: unmanaged
  state: Suspended
  object:
    apiVersion: elasticsearch.k8s.elastic.co/v1
    kind: Elasticsearch
    metadata: {name: a, generation: 2, annotations: {eck.k8s.elastic.co/managed: 'false'}}
- name: green
  state: Available
  object:
    apiVersion: kibana.k8s.elastic.co/v1
    kind: Kibana
    metadata: {name: a, generation: 2}
    spec: {count: 1}
    status: {health: green, count: 1, availableNodes: 1}
- name: a new pod is not ready
  state: NotYet
  object:
    apiVersion: kibana.k8s.elastic.co/v1
    kind: Kibana
    metadata: {name: a, generation: 2}
    spec: {count: 1}
    status: {health: green, count: 2, availableNodes: 1}
- name: green
  state: Available
  object:
    apiVersion: apm.k8s.elastic.co/v1
    kind: ApmServer
    metadata: {name: a, generation: 2}
    spec: {count: 1}
    status: {health: green, count: 1, availableNodes: 1}
- name: red
  state: NotYet
  object: {apiVersion: apm.k8s.elastic.co/v1, kind: ApmServer, metadata: {name: a, generation: 2}, status: {health: red}}
- name: green
  state: Available
  object: {apiVersion: agent.k8s.elastic.co/v1alpha1, kind: Agent, metadata: {name: a, generation: 2}, status: {health: green}}
- name: yellow
  state: NotYet
  object: {apiVersion: agent.k8s.elastic.co/v1alpha1, kind: Agent, metadata: {name: a, generation: 2}, status: {health: yellow}}
- name: green
  state: Available
  object: {apiVersion: beat.k8s.elastic.co/v1beta1, kind: Beat, metadata: {name: a, generation: 2}, status: {health: green}}
- name: red
  state: NotYet
  object: {apiVersion: beat.k8s.elastic.co/v1beta1, kind: Beat, metadata: {name: a, generation: 2}, status: {health: red}}
- name: green
  state: Available
  object:
    apiVersion: logstash.k8s.elastic.co/v1alpha1
    kind: Logstash
    metadata: {name: a, generation: 2}
    status: {health: green}
- name: red
  state: NotYet
  object:
    apiVersion: logstash.k8s.elastic.co/v1alpha1
    kind: Logstash
    metadata: {name: a, generation: 2}
    status: {health: red}
- name: green before every node has joined
  state: NotYet
  object:
    apiVersion: elasticsearch.k8s.elastic.co/v1
    kind: Elasticsearch
    metadata: {name: a, generation: 2}
    spec: {nodeSets: [{count: 3}, {count: 1}]}
    status: {phase: Ready, health: green, availableNodes: 3}
- name: green
  state: Available
  object:
    apiVersion: enterprisesearch.k8s.elastic.co/v1
    kind: EnterpriseSearch
    metadata: {name: a, generation: 2}
    status: {health: green}
- name: green
  state: Available
  object:
    apiVersion: maps.k8s.elastic.co/v1alpha1
    kind: ElasticMapsServer
    metadata: {name: a, generation: 2}
    status: {health: green}
- name: green
  state: Available
  object:
    apiVersion: packageregistry.k8s.elastic.co/v1alpha1
    kind: PackageRegistry
    metadata: {name: a, generation: 2}
    status: {health: green}
- name: ready
  state: Available
  object:
    apiVersion: stackconfigpolicy.k8s.elastic.co/v1alpha1
    kind: StackConfigPolicy
    metadata: {name: a, generation: 2}
    status: {phase: Ready}
- name: a target is starting
  state: NotYet
  object:
    apiVersion: stackconfigpolicy.k8s.elastic.co/v1alpha1
    kind: StackConfigPolicy
    metadata: {name: a, generation: 2}
    status: {phase: Unknown}
- name: in conflict
  state: Failed
  object:
    apiVersion: stackconfigpolicy.k8s.elastic.co/v1alpha1
    kind: StackConfigPolicy
    metadata: {name: a, generation: 2}
    status: {phase: Conflict}
- name: ready
  state: Available
  object:
    apiVersion: autoops.k8s.elastic.co/v1alpha1
    kind: AutoOpsAgentPolicy
    metadata: {name: a, generation: 2}
    status: {phase: Ready}
- name: invalid
  state: Failed
  object:
    apiVersion: autoops.k8s.elastic.co/v1alpha1
    kind: AutoOpsAgentPolicy
    metadata: {name: a, generation: 2}
    status: {phase: Invalid}
- name: at its bound
  state: Available
  object:
    apiVersion: autoscaling.k8s.elastic.co/v1alpha1
    kind: ElasticsearchAutoscaler
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Active, status: 'True'}, {type: Healthy, status: 'True'}, {type: Limited, status: 'True'}]}
- name: offline
  state: NotYet
  object:
    apiVersion: autoscaling.k8s.elastic.co/v1alpha1
    kind: ElasticsearchAutoscaler
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Active, status: 'True'}, {type: Healthy, status: 'False'}]}
