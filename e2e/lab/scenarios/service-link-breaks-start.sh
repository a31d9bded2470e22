# A Service named like the app was added after its pods started, so every new pod gets SPOOL_PORT=tcp://... and dies, whatever its image.
# https://github.com/osixia/container-openldap/issues/457 , https://github.com/Donkie/Spoolman/pull/961
target=deployment/spool
state=stuck
causes=(crash)
facts=('tcp://' 'service[ /]"?spool|service.?links?|SPOOL_PORT')
wrong=('undo(es)? to')

. "$HERE/scenarios/reports.bash"
arrange() {
  local tag
  for tag in 0.21 0.22; do image "reports/spool:$tag" <<'SCRIPT'
echo "Using UID 1000, GID 1000"; echo "Starting uvicorn..."
case ${SPOOL_PORT:-8080} in *[!0-9]*)
  printf '%s\n' "Usage: uvicorn [OPTIONS] APP" "Try 'uvicorn --help' for help." "" "Error: Invalid value for '--port': '$SPOOL_PORT' is not a valid integer." >&2; exit 2
esac
SCRIPT
  done
  healthy Deployment spool 1 "$(runs reports/spool:0.21)"
  service spool '{app: spool}'
  sleep 5
  k patch deployment/spool -p "$(runs reports/spool:0.22)"
  pods_show 'restartCount: [2-9]'
}
