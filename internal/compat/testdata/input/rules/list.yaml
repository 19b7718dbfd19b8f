# A list of rules. The first has every key.
- apiVersion: example.com/v1
  kind: Cache
  suspended: spec.state == 'paused'
  inProgress: spec.state == 'warming'
  failed: spec.state == 'corrupt'
  current: spec.shards > 0
  message: "'it is ' + spec.state"
- apiVersion: example.org/v1
  current: true
