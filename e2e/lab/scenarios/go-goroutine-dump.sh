# A Go program dies and dumps 3,000 lines of goroutines after the reason.
target=deployment/web
state=stuck
causes=(crash)
facts=('concurrent map writes')

arrange() {
  lab image gopanic:v2 'exec >&2; echo "level=info msg=starting"; echo "fatal error: concurrent map writes"; for i in $(seq 600); do printf "\ngoroutine $i [select]:\nnet/http.(*persistConn).writeLoop(0xc000123456)\n\t/usr/local/go/src/net/http/transport.go:2421 +0xe5\ncreated by net/http.(*Transport).dialConn in goroutine 1\n\t/usr/local/go/src/net/http/transport.go:1777 +0x16f1\n"; done; exit 2'
  healthy Deployment web 1
  k set image deployment/web app=registry.test/gopanic:v2
  pods_show 'restartCount: [2-9]'
}
