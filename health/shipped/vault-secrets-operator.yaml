# Source: hashicorp/vault-secrets-operator, api/v1beta1 and controllers/.

# Secrets name their generation in lastGeneration, and the other kinds report valid. Healthy appears in 1.0; before
# that, most failures to sync leave the status as it is. SecretSynced can stay False after a recovery.
- apiVersion: secrets.hashicorp.com/v1beta1
  inProgress: has(status.lastGeneration) && status.lastGeneration < metadata.?generation.orValue(1)
  failed: >-
    !status.?valid.orValue(true) || status.?error.orValue('') != '' ||
    status.?conditions.orValue([]).exists(c, c.type == 'Healthy' && c.status == 'False')
  current: >-
    ['lastGeneration', 'valid', 'secretMAC', 'secretLease'].exists(k, k in status) &&
    status.?conditions.orValue([]).all(c, !(c.type in ['Healthy', 'Ready']) || c.status == 'True')
  message: >-
    has(status.lastGeneration) && status.lastGeneration < metadata.?generation.orValue(1) ? 'the latest spec has not been synced yet' :
    (status.?conditions.orValue([]).filter(c, c.status == 'False' && !(c.type in ['Healthy', 'Ready'])).map(c, c.message) +
    [status.?error.orValue(status.?valid.orValue(true) ? '' : 'valid is false')])[0]

# Their controllers write no status.
- {apiVersion: secrets.hashicorp.com/v1beta1, kind: VaultAuthGlobal, current: 'true'}
- {apiVersion: secrets.hashicorp.com/v1beta1, kind: CSISecrets, current: 'true'}
