# Someone changes the database's password while a good API settles. Every pod stays ready.
values=(--set api.logLevel=WARNING)
elsewhere=true
password() { k exec shop-postgres-0 -- env "PGPASSWORD=$1" psql -q -h /tmp -U shop postgres -c "alter user shop password '$2'"; }
meanwhile() { sleep 60; password s3cr3t-Tr0ub4dor another-one; }
mend() { password another-one s3cr3t-Tr0ub4dor; }
