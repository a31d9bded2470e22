# The API logs JSON with durations, and debug lines too.
values=(--set-json 'api.args=["--threads", "4", "--log-level", "debug", "--access-logformat", "{\"method\":\"%(m)s\",\"path\":\"%(U)s\",\"status\":%(s)s,\"duration_ms\":%(M)s}"]')
