# A scanner asks for pages that do not exist while a good API settles.
values=(--set api.restarted=now)
meanwhile() {
  k exec deployment/shop-redis -- sh -c \
    'for i in $(seq 300); do wget -qO- http://shop-web:8080/api/wp-admin/x$i.php 2>/dev/null; usleep 400000; done; true'
}
