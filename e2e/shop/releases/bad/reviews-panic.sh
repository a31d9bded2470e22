# The handler panics, so that its own access log has no line for the request.
images() { new_image reviews "sed -i 's/^func reviews(.*/&\nvar seen map[string]int\nseen[r.URL.Path]++/' main.go"; }
