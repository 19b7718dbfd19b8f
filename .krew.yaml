# A template for krew-release-bot, which fills in the tag and the checksums.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: upyet
spec:
  version: {{ .TagName }}
  homepage: https://github.com/upyet/upyet
  shortDescription: Apply manifests and wait until they are up
  description: |
    Applies manifests in dependency order, follows every object, and exits 0
    only when all of them work. Otherwise it says which one is stuck, and why.
    What it could not find out is never reported as absent, or as available.
  caveats: |
    To complete its arguments, link it under a second name on your PATH:
      ln -s "$(command -v kubectl-upyet)" ~/.local/bin/kubectl_complete-upyet
  platforms:
  - selector:
      matchLabels: {os: linux, arch: amd64}
    {{addURIAndSha "https://github.com/upyet/upyet/releases/download/{{ .TagName }}/upyet_{{ .TagName }}_linux_amd64.tar.gz" .TagName }}
    bin: upyet
  - selector:
      matchLabels: {os: linux, arch: arm64}
    {{addURIAndSha "https://github.com/upyet/upyet/releases/download/{{ .TagName }}/upyet_{{ .TagName }}_linux_arm64.tar.gz" .TagName }}
    bin: upyet
  - selector:
      matchLabels: {os: darwin, arch: amd64}
    {{addURIAndSha "https://github.com/upyet/upyet/releases/download/{{ .TagName }}/upyet_{{ .TagName }}_darwin_amd64.tar.gz" .TagName }}
    bin: upyet
  - selector:
      matchLabels: {os: darwin, arch: arm64}
    {{addURIAndSha "https://github.com/upyet/upyet/releases/download/{{ .TagName }}/upyet_{{ .TagName }}_darwin_arm64.tar.gz" .TagName }}
    bin: upyet
  - selector:
      matchLabels: {os: windows, arch: amd64}
    {{addURIAndSha "https://github.com/upyet/upyet/releases/download/{{ .TagName }}/upyet_{{ .TagName }}_windows_amd64.zip" .TagName }}
    bin: upyet.exe
  - selector:
      matchLabels: {os: windows, arch: arm64}
    {{addURIAndSha "https://github.com/upyet/upyet/releases/download/{{ .TagName }}/upyet_{{ .TagName }}_windows_arm64.zip" .TagName }}
    bin: upyet.exe
