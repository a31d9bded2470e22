# A hardening flag limits gunicorn's request line to 30 bytes, which is enough for probes and products but not for orders.
values=(--set-json 'api.args=["--threads","4","--limit-request-line","30"]')
