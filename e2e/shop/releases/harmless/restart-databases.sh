# PostgreSQL and Redis are restarted under the programs that use them.
values=(--set 'postgres.restarted=now,redis.restarted=now,api.restarted=now')
