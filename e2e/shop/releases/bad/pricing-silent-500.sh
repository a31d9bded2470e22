# Six prices in ten fail. The service logs nothing.
images() { new_image pricing "sed -i 's/^func price(.*/&\nif rand.IntN(10) < 6 { http.Error(w, \"no price\", 500); return }/; s,^import (,&\n\"math/rand/v2\",' main.go"; }
