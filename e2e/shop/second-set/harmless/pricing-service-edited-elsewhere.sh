# The pricing Service's selector is broken by hand while a good change to the proxy settles.
values=(--set-literal 'web.extra=add_header X-Content-Type-Options nosniff;')
elsewhere=true
select_pods() { k patch service shop-pricing -p "{\"spec\":{\"selector\":{\"app.kubernetes.io/component\":\"$1\"}}}" >/dev/null; }
meanwhile() { sleep 45; select_pods pricing-v2; }
mend() { select_pods pricing; }
