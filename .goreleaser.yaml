# goreleaser release --snapshot --clean   builds the archives into dist/, and publishes nothing.
version: 2
project_name: upyet

builds:
  - main: ./cmd/upyet
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/upyet/upyet/internal/cli.releaseVersion=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  # .krew.yaml repeats these names.
  - name_template: "upyet_v{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs/**
      - src: scripts/kubectl_complete-upyet
        strip_parent: true

checksum:
  name_template: checksums.txt

release:
  draft: true
  github: {owner: upyet, name: upyet}
