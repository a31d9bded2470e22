# The proxy redirects the cart to HTTPS on a port that speaks only HTTP, so each redirect ends in a failed handshake.
values=(--set-literal 'web.extra=location ~ ^/cart/ { return 301 https://$http_host$request_uri; }')
