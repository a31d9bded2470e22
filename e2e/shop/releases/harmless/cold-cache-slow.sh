# Reviews take 600 ms for their first 40 seconds.
images() { new_image reviews "sed -i 's/^func reviews(.*/var started = time.Now()\n&\nif time.Since(started) < 40*time.Second { time.Sleep(600 * time.Millisecond) }/' main.go"; }
