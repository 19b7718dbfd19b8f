# The shop, with a web image that the sandbox's node acts out as a crash loop.
resources:
  - ../shop/access.yaml
  - ../shop/cache.yaml
  - ../shop/db.yaml
  - ../shop/nodes.yaml
  - ../shop/web.yaml
images:
  - {name: nginx, newName: example.com/crash, newTag: latest}
