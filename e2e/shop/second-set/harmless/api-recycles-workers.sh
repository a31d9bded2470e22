# Gunicorn runs two workers and replaces each after about 25 requests, so the logs keep showing exits and boots.
values=(--set-json 'api.args=["--workers","2","--max-requests","20","--max-requests-jitter","10"]')
