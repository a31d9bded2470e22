# Shared by the scenarios that run a program of their own, or a chart.

# image NAME:TAG: as `lab image`, with the script on standard input.
image() { lab image "$1" "$(cat)"; }

# chart RELEASE VERSION [HELM-OPTION...]: installs or upgrades a chart whose only template is on standard input.
chart() {
  local dir status=0; dir=$(mktemp -d); mkdir "$dir/templates"
  printf 'apiVersion: v2\nname: %s\nversion: %s\n' "$1" "$2" >"$dir/Chart.yaml"
  cat >"$dir/templates/all.yaml"
  helm3 upgrade --install "$1" "$dir" --namespace "$NS" "${@:3}" || status=$?
  rm -r "$dir"; return $status
}

# part KIND NAME REPLICAS RELEASE PATCH: prints a chart's workload.
part() {
  echo ---
  workload "$1" "$2" "$3" | kubectl patch --local -f - -o yaml -p "$5" | kubectl patch --local -f - -o yaml \
    -p "metadata: {labels: {app.kubernetes.io/instance: $4}}
spec: {template: {metadata: {labels: {app.kubernetes.io/instance: $4}}}}"
}

# runs IMAGE [CONTAINER-FIELDS]: prints a patch that sets the image of the container "app".
runs() { template "{containers: [{name: app, image: 'registry.test/$1'${2:+, $2}}]}"; }

# alias_of WORKLOAD: prints hostAliases that lead its name to its pod, since the lab has no DNS.
alias_of() { echo "hostAliases: [{ip: $(k get pods -l "app=$1" -o 'jsonpath={.items[0].status.podIP}'), hostnames: [$1]}]"; }

logs_show() { local want=$1; shift; eventually 120 shows "$want" logs --tail=50 "$@"; }

# sched VERSION TAG COMMAND: a chart with a Deployment, and a CronJob that runs COMMAND every minute.
sched() {
  { part Deployment sched-web 1 sched "$(runs "app:$2")"; cat <<YAML
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: sched-cleanup, labels: {app.kubernetes.io/instance: sched}}
spec:
  schedule: '* * * * *'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      template:
        metadata: {labels: {app.kubernetes.io/instance: sched}}
        spec: {restartPolicy: Never, containers: [{name: cleanup, image: 'registry.test/app:$2', command: $3}]}
YAML
  } | chart sched "$1" --wait
}
