# A login check meant for writing reviews also covers reading them, so every customer gets 401.
trace=watching
images() { new_image reviews "sed -i 's/^func reviews(.*/&\nif r.Header.Get(\"Authorization\") == \"\" {\nhttp.Error(w, \"log in first\", http.StatusUnauthorized)\nreturn\n}/' main.go"; }
