# Each price takes a second and a half. Only the old pods' metrics show what it took before.
trace=watching
images() { new_image pricing "sed -i 's/^func price(.*/&\ntime.Sleep(1500 * time.Millisecond)/; s,^import (,&\n\"time\",' main.go"; }
