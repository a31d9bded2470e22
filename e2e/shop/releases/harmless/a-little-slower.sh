# Prices take 80 ms in place of one.
images() { new_image pricing "sed -i 's/^func price(.*/&\ntime.Sleep(80 * time.Millisecond)/; s,^import (,&\n\"time\",' main.go"; }
