# Source: kiali/kiali-operator, roles/default; operator-framework/ansible-operator-plugins, internal/ansible/controller.

# Running is True both during a run and after a good one, and only its reason tells which. Failure stays True
# during the next run, which may be for a corrected spec. A run does not wait for the Deployment, which may be
# in another namespace. A remote cluster gets none.
- apiVersion: kiali.io/v1alpha1
  kind: Kiali
  owned: true
  related: >-
    cel.bind(seen, self.?status.?deployment.orValue({}), cel.bind(asked, self.?spec.?deployment.orValue({}),
    seen.?remoteClusterResourcesOnly.or(asked.?remote_cluster_resources_only).orValue(false) in [true, 'true', 'True'] ? {} :
    {'server': {'apiVersion': 'apps/v1', 'kind': 'Deployment',
    'name': seen.?instanceName.or(asked.?instance_name).orValue('kiali'),
    'namespace': seen[?'namespace'].or(asked[?'namespace']).or(metadata[?'namespace']).orValue('')}}))
  failed: &failed >-
    status.conditions.exists(c, c.type == 'Failure' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Running' && c.status == 'True')
  current: &current >-
    status.conditions.exists(c, c.type in ['Running', 'Successful'] && c.status == 'True' && c.?reason.orValue('') == 'Successful') &&
    related.map(k, related[k]).all(d, has(d.spec) && d.?status.?observedGeneration.orValue(0) >= d.metadata.generation &&
    ['replicas', 'updatedReplicas', 'availableReplicas'].all(n, d.status[?n].orValue(0) == d.spec.replicas))
  message: &message >-
    cel.bind(held, status.conditions.filter(c, c.status == 'True'),
    held.exists(c, c.?reason.orValue('') == 'Successful') ? 'its Deployment has not rolled out' :
    held.exists(c, c.type == 'Running') ? 'the playbook is running' +
    held.filter(c, c.type == 'Failure').map(c, ' again after a failure: ' + c.?message.orValue('')).join() : '')
- apiVersion: kiali.io/v1alpha1
  kind: OSSMConsole
  owned: true
  related: >-
    {'plugin': {'apiVersion': 'apps/v1', 'kind': 'Deployment', 'name': 'ossmconsole',
    'namespace': self.?status.?deployment[?'namespace'].or(metadata[?'namespace']).orValue('')}}
  failed: *failed
  current: *current
  message: *message
