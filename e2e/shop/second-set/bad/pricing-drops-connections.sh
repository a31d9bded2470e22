# Pricing aborts the connection for four items in ten, which neither its log nor its metrics record.
images() { new_image pricing "sed -i 's/^func price(.*/&\nif item := r.PathValue(\"item\"); item[len(item)-1] < 0x34 {\npanic(http.ErrAbortHandler)\n}/' main.go"; }
