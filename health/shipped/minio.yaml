# Source: minio/operator, pkg/apis and pkg/controller.

# currentState is a sentence: a step, or else an error. Initialized does not wait for a rollout, so the pools are read.
- apiVersion: minio.min.io/v2
  kind: Tenant
  owned: true
  related: >-
    cel.bind(pools, self.?status.?pools.orValue([]), cel.bind(sets, (pools == null ? [] : pools).map(p,
    {'apiVersion': 'apps/v1', 'kind': 'StatefulSet', 'name': p.ssName}),
    {?'0': sets[?0], ?'1': sets[?1], ?'2': sets[?2], ?'3': sets[?3], ?'4': sets[?4], ?'5': sets[?5], ?'6': sets[?6], ?'7': sets[?7]}))
  failed: >-
    !status.currentState.matches('^($|Initialized|Provisioning|Waiting|Updating|Restarting|Different versions)')
  current: >-
    status.currentState == 'Initialized' && status.healthStatus == 'green' &&
    size(status.?pools.orValue([])) >= size(self.?spec.?pools.orValue([])) &&
    related.all(k, cel.bind(w, related[k], has(w.status) && w.status.?observedGeneration.orValue(0) >= w.metadata.generation &&
    [w.status.?readyReplicas, w.status.?updatedReplicas].all(n, n.orValue(0) >= w.spec.replicas)))
  message: >-
    status.currentState != 'Initialized' ? status.currentState :
    status.healthStatus == 'green' ? 'not every pool is ready with this spec' :
    'health is ' + status.healthStatus + status.?healthMessage.optMap(m, ': ' + m).orValue('')

# The operator writes no status for it.
- {apiVersion: sts.min.io/v1beta1, kind: PolicyBinding, current: 'true'}

# Only version 6 has this kind. Running means unfinished.
- apiVersion: job.min.io/v1alpha1
  kind: MinIOJob
  failed: status.phase in ['Failed', 'Error']
  current: status.phase == 'Success'
  message: >-
    'phase is ' + status.phase + status.?message.optMap(m, ': ' + m).orValue('')
