# Source: keycloak/keycloak, operator/src/main/java/org/keycloak/operator; keycloak/keycloak-operator, pkg/controller.

# Ready describes the StatefulSet as it was before the operator changed it, and stays True during a rolling update.
# Early releases write a condition's status as a boolean.
- apiVersion: k8s.keycloak.org/v2alpha1
  kind: Keycloak
  owned: true
  related: "{'pods': {'apiVersion': 'apps/v1', 'kind': 'StatefulSet', 'name': metadata.name}}"
  suspended: metadata.?annotations[?'operator.keycloak.org/pause'].orValue('') == 'true'
  failed: status.conditions.exists(c, c.type == 'HasErrors' && c.status in ['True', true])
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status in ['True', true]) &&
    !status.conditions.exists(c, c.type == 'RollingUpdate' && c.status in ['True', true]) &&
    (!has(related.pods) || related.pods.status.observedGeneration >= related.pods.metadata.generation &&
    ['updatedReplicas', 'readyReplicas'].all(n, related.pods.status[?n].orValue(0) == related.pods.spec.replicas))
  message: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status in ['True', true]) &&
    !status.conditions.exists(c, c.type == 'HasErrors' && c.status in ['True', true]) ? 'its StatefulSet has not rolled out' : ''

# HasErrors is also True while the import waits for the server.
- apiVersion: k8s.keycloak.org/v2alpha1
  kind: KeycloakRealmImport
  failed: >-
    status.conditions.exists(c, c.type == 'HasErrors' && c.status in ['True', true] &&
    !c.?message.orValue('').matches('No existing Deployment|not yet ready'))
  current: status.conditions.exists(c, c.type == 'Done' && c.status in ['True', true])

# A client has only HasErrors, which is also True while the server cannot be reached.
- apiVersion: k8s.keycloak.org/v2alpha1
  kind: KeycloakOIDCClient
  failed: &refused >-
    status.conditions.exists(c, c.type == 'HasErrors' && c.status == 'True' &&
    !c.?message.orValue('').matches('Connect(Timeout)?Exception|Connection refused|UnknownHost'))
  current: &noErrors status.conditions.exists(c, c.type == 'HasErrors' && c.status == 'False')
- {apiVersion: k8s.keycloak.org/v2alpha1, kind: KeycloakSAMLClient, failed: *refused, current: *noErrors}

# In the legacy operator, the finished phase is "reconciling", with ready true.
- apiVersion: keycloak.org/v1alpha1
  kind: Keycloak
  owned: true
  related: >-
    self.?spec.?unmanaged.orValue(false) ? {} : {'pods': {'apiVersion': 'apps/v1', 'kind': 'StatefulSet', 'name': 'keycloak'}}
  failed: status.phase == 'failing'
  current: >-
    status.ready && (!has(related.pods) || related.pods.status.observedGeneration >= related.pods.metadata.generation &&
    ['updatedReplicas', 'readyReplicas'].all(n, related.pods.status[?n].orValue(0) == related.pods.spec.replicas))
  message: "status.ready ? 'its StatefulSet has not rolled out' : ''"

# Realms, clients and users are "failing" until the server answers. A user has no ready field.
- apiVersion: keycloak.org/v1alpha1
  failed: >-
    status.phase == 'failing' &&
    !status.?message.orValue('').matches('instance running|(performing|parsing) token|admin credentials')
  current: status.?ready.orValue(status.phase == 'reconciled')
