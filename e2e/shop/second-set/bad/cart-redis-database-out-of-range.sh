# The cart moves to Redis database 16, and the server has only 0 to 15.
values=(--set cart.redisURL=redis://shop-redis:6379/16)
