apiVersion: example.com/v1
kind: Queue
current: has(self.status) && status.?open.orValue(false)
