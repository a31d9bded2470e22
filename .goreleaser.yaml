version: 2
project_name: rolltop

before:
  hooks:
    - go run ./docs/generate -package build

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/rolltop/rolltop/cli.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    files:
      - README.md
      - docs/*.md
      - docs/reference/*.md
      - docs/roles.yaml
      - docs/pictures/*
      - {src: build/completions/*, dst: completions}
      - {src: build/man/*, dst: man}

nfpms:
  - formats: [deb, rpm]
    description: Watch Kubernetes rollouts, see why one is stuck, and go back safely
    homepage: https://github.com/rolltop/rolltop
    maintainer: The rolltop project
    contents:
      - {src: rolltop, dst: /usr/bin/kubectl-rolltop, type: symlink}
      - {src: rolltop, dst: /usr/bin/kubectl_complete-rolltop, type: symlink}
      - {src: build/completions/rolltop.bash, dst: /usr/share/bash-completion/completions/rolltop}
      - {src: build/completions/rolltop.fish, dst: /usr/share/fish/vendor_completions.d/rolltop.fish}
      - {src: build/completions/rolltop.zsh, dst: /usr/share/zsh/vendor-completions/_rolltop, packager: deb}
      - {src: build/completions/rolltop.zsh, dst: /usr/share/zsh/site-functions/_rolltop, packager: rpm}
      - {src: build/man/*, dst: /usr/share/man/man1/}

checksum:
  name_template: checksums.txt

# The manifest is written to dist/krew. Submitting it to an index is done by hand.
krews:
  - name: rolltop
    skip_upload: true
    repository: {owner: rolltop, name: krew-index}
    url_template: https://github.com/rolltop/rolltop/releases/download/{{ .Tag }}/{{ .ArtifactName }}
    homepage: https://github.com/rolltop/rolltop
    short_description: See why a rollout is stuck, and go back safely
    description: Shows old and new revisions side by side, live, says why a rollout is stuck and what changed, and undoes it behind a preview.

release:
  github: {owner: rolltop, name: rolltop}
