# The release scales Redis to zero, and changes no pod template.
values=(--set redis.replicas=0)
