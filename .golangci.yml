version: "2"

run:
  build-tags: [e2e, controllers, profile]
  timeout: 15m

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, forbidigo, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After)$
          msg: the model reads no clock; now is an argument
        - pattern: \.Unmasked$
          msg: only a pane in which the user reveals credentials may read this
    # The arrows of the architecture. Tests may also import the recordings.
    depguard:
      rules:
        model:
          files: ["**/model/**", "!$test"]
          list-mode: strict
          allow: [$gostd, k8s.io/api/, k8s.io/apimachinery/, k8s.io/client-go/kubernetes/scheme, k8s.io/component-helpers/, k8s.io/klog/, k8s.io/metrics/pkg/apis/, sigs.k8s.io/structured-merge-diff/, github.com/agnivade/levenshtein, github.com/rolltop/rolltop/model]
        model-io:
          files: ["**/model/**", "!$test"]
          deny:
            - {pkg: os, desc: the model does no I/O}
            - {pkg: net, desc: the model does no I/O}
        kube:
          files: ["**/kube/**", "!$test"]
          list-mode: strict
          allow: [$gostd, k8s.io/, github.com/prometheus/common/, github.com/prometheus/client_model/, github.com/spf13/pflag, github.com/rolltop/rolltop/kube, github.com/rolltop/rolltop/model, github.com/rolltop/rolltop/store]
        gate:
          files: ["${config-path}/gate/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/rolltop/rolltop/model, github.com/rolltop/rolltop/store, k8s.io/api/, k8s.io/apimachinery/pkg/types]
        offline:
          files: ["**/store/**", "**/recording/**", "!$test"]
          deny:
            - {pkg: k8s.io/client-go, desc: a replay must have no way to reach a cluster}
            - {pkg: net, desc: a replay must have no way to reach a cluster}
        ui:
          files: ["**/ui/**", "**/report/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - charm.land/
            - github.com/charmbracelet/colorprofile
            - github.com/charmbracelet/x/ansi
            - go.yaml.in/yaml/
            - k8s.io/api/
            - k8s.io/apimachinery/
            - github.com/rolltop/rolltop/gate
            - github.com/rolltop/rolltop/keymap
            - github.com/rolltop/rolltop/model
            - github.com/rolltop/rolltop/report
            - github.com/rolltop/rolltop/store
            - github.com/rolltop/rolltop/themes
            - github.com/rolltop/rolltop/ui/
        report:
          files: ["**/report/**"]
          deny:
            - {pkg: github.com/rolltop/rolltop/ui, desc: a report is written without the interface}
        unit-tests:
          files: ["$all", "!**/e2e/**"]
          deny:
            - {pkg: github.com/rolltop/rolltop/e2e, desc: unit tests need neither the lab nor bash}
        keymap-and-themes:
          files: ["**/keymap/**", "**/themes/**", "!$test"]
          list-mode: strict
          allow: [$gostd, charm.land/bubbles/, charm.land/lipgloss/, github.com/charmbracelet/x/ansi, github.com/rolltop/rolltop/model]
  exclusions:
    presets: [std-error-handling]
    rules:
      - path-except: ^model/
        text: reads no clock
        linters: [forbidigo]
      - path: ^report/wording/(manifest|termination)\.go$|^model/mask/
        text: reveals credentials
        linters: [forbidigo]
      # These errors are whole messages for a person: a cause, and then the next step.
      - text: "ST1005|error-strings"
        linters: [staticcheck, revive]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
