# The search starts again on a cold JVM.
values=(--set search.restarted=now)
