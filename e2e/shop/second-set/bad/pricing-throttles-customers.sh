# Pricing gets a rate limit for each client, but sees only the proxy, so most customers get 429.
images() { new_image pricing "sed -i '
s,^import (,&\n\"time\",
s/^func price(.*/var turns = time.Tick(6 * time.Second)\n\n&\nselect {\ncase <-turns:\ndefault:\nhttp.Error(w, \"slow down\", http.StatusTooManyRequests)\nreturn\n}/' main.go"; }
