# Source: mariadb-operator/mariadb-operator, api/v1alpha1, pkg/condition, pkg/controller/sql and internal/controller.
# The reason Failed also stands for waiting for another object, so only the message tells a failure.

# Ready stays True while an update is pending. The strategies OnDelete and Never leave the update to a person.
- apiVersion: k8s.mariadb.com/v1alpha1
  kind: MariaDB
  owned: true
  related: &servers >-
    {'servers': {'apiVersion': 'apps/v1', 'kind': 'StatefulSet', 'name': metadata.name}}
  suspended: &suspended >-
    self.?spec.?suspend.orValue(false) || self.?spec.?maintenance.?enabled.orValue(false) && spec.maintenance.?cordon.orValue(false)
  failed: &broken >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' &&
    (c.reason.endsWith('Error') || c.reason == 'Failed' && c.message.startsWith('Error ')))
  current: &serving >-
    cel.bind(manual, self.?spec.?updateStrategy.?type.orValue('') in ['OnDelete', 'Never'],
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' && (manual || !(c.reason in ['PendingUpdate', 'Initializing']))) &&
    related.all(k, cel.bind(w, related[k], has(w.status) && w.status.?observedGeneration.orValue(0) >= w.metadata.generation &&
    w.status.?readyReplicas.orValue(0) >= self.?spec.?replicas.orValue(1) && (manual || w.status.?updatedReplicas.orValue(0) >= w.spec.replicas))))
  message: &pending >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') ? 'not every pod is ready with this spec' : ''
- {apiVersion: k8s.mariadb.com/v1alpha1, kind: MaxScale, related: *servers, suspended: *suspended, failed: *broken, current: *serving, message: *pending}

# Database, User, Grant, Connection and ExternalMariaDB.
- apiVersion: k8s.mariadb.com/v1alpha1
  failed: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?message.orValue('').matches('^Error (creating|reconciling) '))
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# Complete is True for a failed Job too. Like a CronJob, a schedule is available once it is set up, whatever its runs do.
- apiVersion: k8s.mariadb.com/v1alpha1
  kind: Backup
  suspended: &unscheduled self.?spec.?schedule.?suspend.orValue(false)
  failed: &jobFailed >-
    self.?spec.?schedule.?cron.orValue('') == '' &&
    status.conditions.exists(c, c.type == 'Complete' && c.reason in ['JobFailed', 'SnapshotFailed'])
  current: &complete >-
    status.conditions.exists(c, c.type == 'Complete' &&
    (self.?spec.?schedule.?cron.orValue('') == '' ? c.status == 'True' : c.reason != 'Failed'))
- {apiVersion: k8s.mariadb.com/v1alpha1, kind: PhysicalBackup, suspended: *unscheduled, failed: *jobFailed, current: *complete}
- {apiVersion: k8s.mariadb.com/v1alpha1, kind: SqlJob, suspended: *unscheduled, failed: *jobFailed, current: *complete}
- {apiVersion: k8s.mariadb.com/v1alpha1, kind: Restore, failed: *jobFailed, current: *complete}

# Its status holds only a time, once binary logs are archived.
- {apiVersion: k8s.mariadb.com/v1alpha1, kind: PointInTimeRecovery, current: 'true'}
