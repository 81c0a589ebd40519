# Release archives. "make snapshot" builds them all into dist/, and publishes nothing.
version: 2
project_name: intact

before:
  hooks:
    - tools/licenses bin/licenses

builds:
  - main: ./cmd/intact
    env: [CGO_ENABLED=0]
    # As in the Makefile. The version needs no flag: Go records the tag and the commit itself.
    tags: [kustomize_disable_go_plugin_support]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - NOTICE
      - README.md
      - docs
      - deploy
      - {src: bin/licenses, dst: licenses}
