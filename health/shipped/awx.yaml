# Source: ansible/awx-operator, roles/; operator-framework/ansible-operator-plugins, internal/ansible/controller.

# Running is True both during a run and after a good one, and only its reason tells which. Failure stays True
# during the next run, which may be for a corrected spec. A run does not wait for ready pods.
# Before 2.0 there is one Deployment, with the object's own name.
- apiVersion: awx.ansible.com/v1beta1
  kind: AWX
  owned: true
  related: >-
    {'web': {'apiVersion': 'apps/v1', 'kind': 'Deployment', 'name': metadata.name + '-web'},
    'task': {'apiVersion': 'apps/v1', 'kind': 'Deployment', 'name': metadata.name + '-task'},
    'single': {'apiVersion': 'apps/v1', 'kind': 'Deployment', 'name': metadata.name}}
  failed: &failed >-
    status.conditions.exists(c, c.type == 'Failure' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Running' && c.status == 'True')
  current: &current >-
    status.conditions.exists(c, c.type in ['Running', 'Successful'] && c.status == 'True' && c.?reason.orValue('') == 'Successful') &&
    (size(related) == 0 || cel.bind(found, related.map(k, related[k]).filter(d, has(d.spec)), size(found) > 0 &&
    found.all(d, d.?status.?observedGeneration.orValue(0) >= d.metadata.generation &&
    ['replicas', 'updatedReplicas', 'availableReplicas'].all(n, d.status[?n].orValue(0) == d.spec.replicas))))
  message: &message >-
    cel.bind(held, status.conditions.filter(c, c.status == 'True'),
    held.exists(c, c.?reason.orValue('') == 'Successful') ? 'its Deployments have not rolled out' :
    held.exists(c, c.type == 'Running') ? 'the playbook is running' +
    (held.exists(c, c.type == 'Failure') ? ' again after a failure' : '') : '')
- apiVersion: awx.ansible.com/v1alpha1
  kind: AWXMeshIngress
  owned: true
  related: "{'ingress': {'apiVersion': 'apps/v1', 'kind': 'Deployment', 'name': metadata.name}}"
  failed: *failed
  current: *current
  message: *message

# Backups and restores have no workload to wait for.
- {apiVersion: awx.ansible.com/v1beta1, related: '{}', failed: *failed, current: *current, message: *message}
