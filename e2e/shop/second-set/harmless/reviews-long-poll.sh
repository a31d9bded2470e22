# Reviews gets a long-polling route that holds each request for four seconds, and only the worker calls it.
images() {
  new_image reviews "sed -i 's,^func main() {,&\nhttp.HandleFunc(\"/changes\"\, func(http.ResponseWriter\, *http.Request) { time.Sleep(4 * time.Second) }),' main.go"
  new_image worker "sed -i '/^log.info(\"worker started\")/i\\
def follow_reviews():\\
    while True:\\
        try:\\
            urllib.request.urlopen(\"http://shop-reviews:9100/changes\", timeout=10).close()\\
        except OSError as error:\\
            log.warning(\"cannot follow the reviews: %s\", error)\\
            time.sleep(3)\\
threading.Thread(target=follow_reviews, daemon=True).start()
s/^import time/import threading\n&\nimport urllib.request/' worker.py"
}
