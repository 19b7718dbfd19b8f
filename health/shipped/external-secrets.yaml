# Source: external-secrets/external-secrets, apis/ and pkg/controllers.

# The synced generation is the prefix of syncedResourceVersion; a secret that is synced only once never catches up.
# Ready is also True where there is no Secret, with the reason SecretMissing or SecretDeleted.
- apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  failed: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('').endsWith('SyncedError'))
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' && !c.?reason.orValue('').matches('(Missing|Deleted)$')) &&
    (!has(status.syncedResourceVersion) ||
    int(status.syncedResourceVersion.split('-')[0]) >= metadata.?generation.orValue(0) ||
    cel.bind(policy, self.?spec.?refreshPolicy.orValue('Periodic'), policy == 'CreatedOnce' ||
    policy == 'Periodic' && !self.?spec.?refreshInterval.orValue('1h').matches('[1-9]')))
  message: >-
    (status.conditions.filter(c, c.type == 'Ready' && !c.?reason.orValue('').endsWith('Synced')).map(c,
    c.?reason.orValue('Ready is ' + c.status) + ': ' + c.?message.orValue('')) + ['the latest spec has not been synced yet'])[0]

# Every generation is pushed, whatever the interval. The source Secret may be on its way.
- apiVersion: external-secrets.io/v1alpha1
  kind: PushSecret
  failed: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('') == 'Errored' &&
    c.?message.orValue('') != 'could not get source secret')
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    (!has(status.syncedResourceVersion) || int(status.syncedResourceVersion.split('-')[0]) >= metadata.?generation.orValue(0))
  message: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') ? 'the latest spec has not been pushed yet' : ''

# A store's status has no generation.
- apiVersion: external-secrets.io/v1
  kind: SecretStore
  failed: &invalid >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: &ready >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
- {apiVersion: external-secrets.io/v1, kind: ClusterSecretStore, failed: *invalid, current: *ready}

# Ready covers creating the object in each namespace, not its sync. Old controllers leave it True beside a failure.
- apiVersion: external-secrets.io/v1
  kind: ClusterExternalSecret
  failed: &somewhere size(status.?failedNamespaces.orValue([])) > 0
  current: *ready
  message: &where >-
    status.failedNamespaces.map(n, n['namespace'] + ': ' + n.?reason.orValue('failed')).join('; ')
- {apiVersion: external-secrets.io/v1alpha1, kind: ClusterPushSecret, failed: *somewhere, current: *ready, message: *where}

# Generators declare a status subresource, but have no status to put in it.
- {apiVersion: generators.external-secrets.io/v1alpha1, current: 'true'}
