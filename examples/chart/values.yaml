replicas: 2
image:
  repository: nginx
  tag: 1.29-alpine
