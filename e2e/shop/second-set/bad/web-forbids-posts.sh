# A rule that makes the API read-only at the proxy also refuses every checkout with 403.
values=(--set-literal 'web.extra=location ~ ^/api/ { limit_except GET { deny all; } proxy_pass http://shop-api:8000; }')
