- name: initialized
  state: Available
  object: {apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: a, generation: 2}, status: {phase: Initialized}}
- name: promoted
  state: Available
  object: {apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: a, generation: 2}, status: {phase: Succeeded}}
- name: waiting for a webhook
  state: NotYet
  object: {apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: a, generation: 2}, status: {phase: WaitingPromotion}}
- name: rolled back
  state: Failed
  object: {apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: a, generation: 2}, status: {phase: Failed}}
- name: suspended
  state: Suspended
  object: {apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: a, generation: 2}, spec: {suspend: true}}
- name: no status
  state: Available
  object: {apiVersion: flagger.app/v1beta1, kind: MetricTemplate, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: flagger.app/v1beta1, kind: AlertProvider, metadata: {name: a, generation: 2}}
