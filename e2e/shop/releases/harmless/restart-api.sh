# The API is restarted under load.
values=(--set api.restarted=now)
