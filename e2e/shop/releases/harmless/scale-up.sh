# The API gets more replicas and a larger page.
values=(--set 'api.replicas=5,api.pageSize=20')
