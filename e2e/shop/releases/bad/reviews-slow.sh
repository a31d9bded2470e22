# Reviews take 800 ms. Only the old pods' logs show what they took before.
trace=watching
images() { new_image reviews "sed -i 's/^func reviews(.*/&\ntime.Sleep(800 * time.Millisecond)/' main.go"; }
