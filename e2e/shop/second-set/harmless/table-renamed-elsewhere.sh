# The products table is renamed by hand while a good search settles.
images() { new_image search "sed -i 's/thing 1/thing 2/' Search.java"; }
elsewhere=true
sql() { k exec shop-postgres-0 -- env PGPASSWORD=s3cr3t-Tr0ub4dor psql -h /tmp -q -U shop postgres -c "$1"; }
meanwhile() { sleep 35; sql 'alter table products rename to products_old'; }
mend() { sql 'alter table if exists products_old rename to products'; }
