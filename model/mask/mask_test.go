package mask

import (
	"encoding/json"
	"strings"
	"testing"
)

func masked(t *testing.T, document string) string {
	t.Helper()
	once, err := JSON([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	// A replay masks what the recorder has masked already, and must come to the same words.
	if twice, _ := JSON(once); string(twice) != string(once) {
		t.Errorf("masked once it is %s, and twice %s", once, twice)
	}
	return string(once)
}

func env(name, value string) string {
	encoded, _ := json.Marshal(map[string][]map[string]string{"env": {{"name": name, "value": value}}})
	return string(encoded)
}

func TestCredentialsAreHidden(t *testing.T) {
	applied, _ := json.Marshal(`{"spec":{"containers":[` + env("PGPASSWORD", "hunter2") + `]}}`)
	for _, document := range []string{
		env("DB_PASSWORD", "hunter2"), env("apiKey", "hunter2"), env("STRIPE_KEY", "hunter2"), env("SMTP_PASS", "hunter2"), env("client-secret", "hunter2"),
		env("DATABASE_URL", "postgres://shop:hunter2@db/shop"), env("REDIS", "redis://:hunter2@cache"), env("DB", "shop:hunter2@tcp(db)/shop"),
		env("DB", "postgres://shop:a/b@hunter2@db/shop"),
		env("CONNECTION", "Server=db;Password=hunter2;Pooling=true"), env("JAVA_OPTS", "-Xmx1g -Ddb.password=hunter2"),
		env("SETTINGS", `{"token": "hunter2"}`), env("SETTINGS", "user: shop\npassword: hunter2\n"), env("X", "ghp_hunter2hunter2hunter2"),
		env("PEM", "-----BEGIN RSA PRIVATE KEY-----\nhunter2"),
		`{"args": ["--password=hunter2"]}`, `{"args": ["--api-token", "hunter2"]}`, `{"args": ["--requirepass", "hunter2"]}`,
		`{"command": ["sh", "-c", "login --password 'a hunter2' && TOKEN=hunter2 serve"]}`, `{"command": ["sh", "-c", "curl -u me:hunter2 http://db"]}`,
		`{"command": ["sh", "-c", "mysql -uroot -phunter2"]}`,
		`{"httpHeaders": [{"name": "Authorization", "value": "hunter2"}]}`, `{"httpGet": {"path": "/healthz?token=hunter2"}}`,
		`{"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": ` + string(applied) + `}}}`,
		`{"metadata": {"annotations": {"kubernetes.io/change-cause": "kubectl set env deploy/web DB_PASSWORD=hunter2"}}}`,
		`{"data": {"spec": {"template": {"spec": {"initContainers": [` + env("TOKEN", "hunter2") + `]}}}}}`,
	} {
		if got := masked(t, document); strings.Contains(got, "hunter2") {
			t.Errorf("%s became %s", document, got)
		}
	}
}

func TestOrdinaryValuesStay(t *testing.T) {
	for _, document := range []string{
		env("DATABASE_URL", "postgress://db:5432/orders"), env("TOKEN_FILE", "/run/token"), env("SECRET_NAME", "payments"), env("USE_TOKEN", "true"),
		env("PASSWORD", "$(FROM_SECRET)"), env("LOG_LEVEL", "debug"), `{"args":["--token-ttl=5m","--port","80","-p","8080"]}`,
		`{"message":"couldn't find key api-token in Secret shop/payments"}`, `{"message":"secret \"payments\" not found"}`,
		`{"message":"failed to fetch anonymous token: unexpected status: 401"}`, `{"message":"pull access denied: no basic auth credentials"}`,
		`{"message":"Get \"https://registry:5000/v2/app/manifests/v1@sha256:abc\": refused"}`, `{"message":"failed to pull registry:5000/app@sha256:abc"}`,
	} {
		if got := masked(t, document); strings.Contains(got, prefix) {
			t.Errorf("%s became %s", document, got)
		}
	}
}

func TestAChangeStillShows(t *testing.T) {
	if before, after := Named("TOKEN", "a"), Named("TOKEN", "b"); before == after || before != Named("PASSWORD", "a") {
		t.Errorf("a is %s and b is %s", before, after)
	}
}
