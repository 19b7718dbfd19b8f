# Source: cert-manager/cert-manager, pkg/apis/certmanager/v1, pkg/apis/acme/v1 and pkg/controller/certificates.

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

# Denied and InvalidRequest are failures when True. Approved says nothing about issuance.
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  failed: >-
    status.conditions.exists(c, c.type in ['Denied', 'InvalidRequest'] && c.status == 'True' ||
    c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('') in ['Failed', 'Denied'])
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# Orders and Challenges share ACME's states, in which "ready" is transient and only "valid" is success.
- apiVersion: acme.cert-manager.io/v1
  failed: status.state in ['invalid', 'expired', 'errored']
  current: status.state == 'valid'
  message: >-
    'state is ' + status.state + (has(status.reason) ? ': ' + status.reason : '')
