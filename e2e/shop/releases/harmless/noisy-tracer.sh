# The API cannot reach its trace collector, and logs a stack trace for each request.
images() {
  new_image api "cat >>app.py <<'PY'
@app.after_request
def export(response):
    try:
        __import__('socket').create_connection(('127.0.0.1', 4317))
    except OSError:
        log.exception('Exception while exporting Span batch')
    return response
PY"
}
