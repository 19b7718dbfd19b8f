# Source: cert-manager/cert-manager, pkg/apis, pkg/controller and pkg/issuer; cert-manager/trust-manager, pkg/bundle;
# cert-manager/approver-policy, pkg/internal/controllers.

# A failed issuance is Issuing=False with the request's reason, while Ready may still describe the old certificate.
- apiVersion: cert-manager.io/v1
  kind: Certificate
  inProgress: >-
    status.conditions.exists(c, c.type == 'Issuing' && c.status == 'True')
  failed: >-
    status.conditions.exists(c, c.type == 'Issuing' && c.status == 'False' && c.?reason.orValue('') != 'Issued' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))

# Denied and InvalidRequest are failures when True. Approved says nothing about issuance. The spec cannot change.
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  final: >-
    status.conditions.exists(c, c.type in ['Denied', 'InvalidRequest'] && c.status == 'True' ||
    c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('') in ['Failed', 'Denied'])
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# Orders and Challenges share ACME's states, in which "ready" is transient and only "valid" is success.
- apiVersion: acme.cert-manager.io/v1
  final: status.state in ['invalid', 'expired', 'errored']
  current: status.state == 'valid'
  message: >-
    'state is ' + status.state + (has(status.reason) ? ': ' + status.reason : '')

# An issuer often waits for a Secret or for its server. No reason is kept for that, so the message has to tell.
- apiVersion: cert-manager.io/v1
  kind: Issuer
  failed: &misconfigured >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('') != 'ErrGetKeyPair' &&
    !c.?message.orValue('').matches('not found|dial tcp|unsealed'))
  current: &ready >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
- {apiVersion: cert-manager.io/v1, kind: ClusterIssuer, failed: *misconfigured, current: *ready}
- {apiVersion: policy.cert-manager.io/v1alpha1, kind: CertificateRequestPolicy, current: *ready}

# A missing source may be a certificate that is being issued, and writing to the targets is retried.
- apiVersion: trust.cert-manager.io/v1alpha1
  kind: Bundle
  failed: >-
    status.conditions.exists(c, c.type == 'Synced' && c.status == 'False' &&
    c.?reason.orValue('') in ['SourceBuildError', 'SecretTargetsDisabled'])
  current: >-
    status.conditions.exists(c, c.type == 'Synced' && c.status == 'True')
