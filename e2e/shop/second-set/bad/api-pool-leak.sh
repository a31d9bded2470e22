# The API gets a connection pool and never gives a connection back, so each pod fails after its eighth query.
images() { new_image api "sed -i '
s/^import psycopg2/&.pool/
s/^def query(.*/pool = psycopg2.pool.ThreadedConnectionPool(/
/conn = psycopg2.connect/d
s/^        host=\(.*\)/    0, 8, host=\1\n\n\ndef query(sql, *args):\n    conn = pool.getconn()/
s/conn.close()/conn.reset()/' app.py"; }
