# Builds the shop's images. Each has busybox, the C library and one service's code, so a new tag is really new code.
# The interpreters and servers are mounted from $RUNTIME, which would make each image half a gigabyte.

install_runtime() {
  [ -d "$RUNTIME/bin" ] || micromamba create -y -q -p "$RUNTIME" -c conda-forge \
    python=3.12 flask gunicorn psycopg2 redis-py nodejs redis-server postgresql nginx openjdk >&2
  [ -d "$RUNTIME/node_modules" ] ||
    PATH=$RUNTIME/bin:$PATH npm install --silent --prefix "$RUNTIME" --no-save express@5 pino@9 pino-http@10 redis@5 >&2
}

# build_image SERVICE TAG [EDIT]: EDIT is a command that changes a copy of the service's code, in that copy's folder.
build_image() {
  local service=$1 root; root=$(mktemp -d -p "$RUN")
  mkdir -p "$root"/{app,etc,lib64,lib/x86_64-linux-gnu}
  install -d -m 1777 "$root/tmp"
  chmod 755 "$root"
  cp -L /lib64/ld-linux-x86-64.so.2 "$root/lib64/"
  cp -L /lib/x86_64-linux-gnu/lib{c.so.6,m.so.6,dl.so.2,pthread.so.0,rt.so.1,util.so.1,resolv.so.2,crypt.so.1} "$root/lib/x86_64-linux-gnu/"
  printf 'root:x:0:0::/:/bin/sh\napp:x:1000:1000::/tmp:/bin/sh\n' >"$root/etc/passwd"
  printf 'root:x:0:\napp:x:1000:\n' >"$root/etc/group"
  [ ! -d "$HERE/apps/$service" ] || cp -a "$HERE/apps/$service/." "$root/app/"
  (
    cd "$root/app"
    if [ -n "${3:-}" ]; then
      eval "$3"
      ! diff -rq . "$HERE/apps/$service" >/dev/null 2>&1 || die "the edit changed nothing in $service: $3"
    fi
    compile "$service"
  )
  "$LAB" load "shop/$service:$2" "$root"
  rm -r "$root"
}

compile() {
  if [ -e main.go ]; then
    echo "{\"Replace\": {\"$HERE/apps/$1/main.go\": \"$PWD/main.go\"}}" >overlay.json
    go build -C "$HERE/apps/$1" -overlay "$PWD/overlay.json" -buildvcs=false -ldflags='-s -w' -tags netgo,osusergo -o "$PWD/$1" .
  elif [ -e Search.java ]; then
    "$RUNTIME/bin/javac" ./*.java
  fi
}

build_first_images() {
  [ -e "$RUN/shop-images" ] && return
  local service
  for service in web api cart pricing reviews search worker redis postgres customers; do build_image $service 1.0.0; done
  touch "$RUN/shop-images"
}
