# Someone changes the database's password while a good API settles. Every pod stays ready.
values=(--set api.logLevel=WARNING)
elsewhere=true
password() { k exec shop-postgres-0 -- psql -q -h /tmp -U shop postgres -c "alter user shop password '$1'"; }
meanwhile() { sleep 60; password another-one; }
mend() { password s3cr3t-Tr0ub4dor; }
