# The proxy mirrors price requests to a route that reviews does not have yet, and throws the 404s away.
values=(--set-literal 'web.extra=location ~ ^/price/ { mirror /shadow; proxy_pass http://shop-pricing:9000; } location = /shadow { internal; proxy_pass http://shop-reviews:9100/v2/offers; }')
