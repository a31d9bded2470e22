# Every program but the databases is restarted at once.
values=(--set 'web.restarted=now,api.restarted=now,cart.restarted=now,pricing.restarted=now,reviews.restarted=now,search.restarted=now,worker.restarted=now')
