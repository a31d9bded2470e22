package requests

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"
)

func TestARouteHasNoIdsAndNoQuery(t *testing.T) {
	for path, want := range map[string]Route{
		"/api/v2/orders/17?token=x":                "GET /api/v2/orders/:id",
		"/u/ann@example.com/0b1f-aa":               "GET /u/:id/:id",
		"/orders/{order}/items/<int:n>":            "GET /orders/:id/items/:id",
		"/reset/abcdefghijklmnopqrstuvwxyzabcdefg": "GET /reset/:id",
		"/shop.v1.Cart/Add":                        "GET /shop.v1.Cart/Add",
		"/a/b/c/d/e/f/g":                           "GET /a/b/c/d/e/*",
		"/a\x1b[31m":                               "GET /:id",
		"/":                                        "GET /",
	} {
		if got := RouteOf("get", path); got != want {
			t.Errorf("%q gives %q", path, got)
		}
	}
}

func TestCountsAddUpAndComeApartAgain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() (sum Counts) {
		for range 1 + random.IntN(30) {
			one, took := WithStatus(200+random.IntN(400), 1), time.Duration(random.ExpFloat64()*float64(time.Second))
			one.Took = []Bucket{BucketOf(took)}
			if ms := int(took.Milliseconds()); ms < one.Took[0].From || ms >= one.Took[0].To {
				t.Fatalf("%s is in %+v", took, one.Took)
			}
			sum = sum.Plus(one)
		}
		return sum
	}
	for range 200 {
		a, b := some(), some()
		if gained, ok := a.Plus(b).Since(a); !ok || !reflect.DeepEqual(gained, b) || b.SlowerThan(0) != b.Total {
			t.Fatalf("%+v, want %+v", gained, b)
		}
		if _, ok := a.Since(a.Plus(b)); ok {
			t.Fatal("a fall was not noticed")
		}
	}
}

func TestWhereAProxySendsARoute(t *testing.T) {
	const nginx = `
		upstream carts { server shop-cart:3000; }
		server {
		  set $search http://user:pw@search.shop.svc:80;
		  location / { proxy_pass http://pages; }
		  location /api/ { proxy_set_header A b; proxy_pass http://shop-api:8000/; }
		  location /api/status { return 200; }
		  # location /api/old { proxy_pass http://gone; }
		  location ^~ /cart { proxy_pass http://carts; }
		  location /search { proxy_pass $search; }
		}`
	for _, c := range []struct {
		config string
		route  Route
		want   string
	}{
		{nginx, "GET /api/old", "shop-api"},
		{nginx, "GET /api/status", ""},
		{nginx, "GET /cart/add/:id", "shop-cart"},
		{nginx, "GET /search", "search.shop.svc"},
		{nginx, "GET /about", "pages"},
		{nginx + `location ~ \.php$ { fastcgi_pass php:9000; }`, "GET /about", ""},
		{nginx + "server { location /api/ { proxy_pass http://other; } }", "GET /api/a", ""},
		{`ProxyPass "/api" "http://api:80/"`, "GET /api/a", "api"},
		{":80 {\n handle /api/* {\n reverse_proxy api:80\n }\n reverse_proxy /cart/* cart:80\n}", "GET /cart/a", "cart"},
		{"PAGE_SIZE=10", "GET /", ""},
	} {
		if got := HostFor(Forwards(c.config), c.route); got != c.want {
			t.Errorf("%s goes to %q, want %q, by %v", c.route, got, c.want, Forwards(c.config))
		}
	}
}
