package mask_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/mask/masktest"
)

const aMask = "[masked:"

func encoded(v any) string {
	document, _ := json.Marshal(v)
	return string(document)
}

func maskedJSON(document []byte) []byte {
	return new(mask.Known).Document(mask.RawDocument(document)).JSON()
}

func masked(t *testing.T, document string) string {
	t.Helper()
	once := maskedJSON([]byte(document))
	if once == nil {
		t.Fatalf("this is not JSON: %s", document)
	}
	// A replay masks what the recorder has masked already, and must come to the same words.
	twice := maskedJSON(once)
	if string(twice) != string(once) {
		t.Errorf("masked once it is %s, and twice %s", once, twice)
	}
	return string(once)
}

func env(name, value string) string {
	return encoded(corev1.Container{Env: []corev1.EnvVar{{Name: name, Value: value}}})
}

func message(s string) string { return encoded(map[string]string{"message": s}) }

func args(words ...string) string { return encoded(corev1.Container{Args: words}) }

func TestEachFormIsHiddenWithNothingKnown(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		canary := masktest.NewCanary(random)
		var documents []string
		for _, name := range masktest.Names {
			documents = append(documents, env(name, canary.Value))
		}
		for _, form := range masktest.Texts {
			documents = append(documents, message(canary.In(form)), env("SETTINGS", canary.In(form)))
		}
		for _, form := range masktest.Arguments {
			words := canary.InEach(form)
			documents = append(documents, args(words...), message(mask.CommandLine(words)))
		}
		for _, document := range documents {
			if got := masked(t, document); canary.FoundIn(got) {
				t.Errorf("%s became %s", document, got)
			}
		}
		if t.Failed() {
			return
		}
	}
}

func TestAPlainWordIsHiddenToo(t *testing.T) {
	applied := encoded(`{"spec":{"containers":[` + env("PGPASSWORD", "opensesame") + `]}}`)
	for _, document := range []string{
		env("UNNAMED", "X7opensesameQ9Z2R4T6Y8W1"), env("TOKEN", "opensesame"),
		env("JWT_KEY_BASE", "opensesame"), env("DB", "postgres://shop:a/b@opensesame@db/shop"),
		env("INI", "[db]\r\npassword = say opensesame twice\r\n"), env("X", "db.password=say opensesame twice"),
		env("YAML", "db:\n  password: say opensesame twice"), env("YAML", "token: opensesame\n"),
		env("PEM", "-----BEGIN RSA PRIVATE KEY-----\nopensesame"), env("DB", "postgres://shop:$opensesame@db"),
		message("connecting with user: shop, password: opensesame"), message("{User:shop Password:opensesame}"),
		message(`login --password 'say opensesame' && serve`), message(`mysql -uroot -p'say opensesame'`),
		message(`{"password":"say \"opensesame\" twice"}`), message(`password='it''s opensesame'`),
		message("mkdir -p data; serve -p opensesame"), message("kubectl run a -- serve -p opensesame"),
		args("-p", "opensesame"), args("--password", "say opensesame"), args("--password=say opensesame"),
		`{"command": ["redis-cli"], "args": ["-a", "opensesame"]}`,
		`{"httpHeaders": [{"name": "Authorization", "value": "opensesame"}]}`,
		`{"headers": [{"key": "X-Api-Key", "value": "opensesame"}]}`, `{"httpGet": {"path": "/?token=opensesame"}}`,
		`{"csi": {"volumeAttributes": {"accountKey": "opensesame"}}}`,
		`{"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": ` + applied + `}}}`,
		`{"data": {"spec": {"template": {"spec": {"initContainers": [` + env("TOKEN", "opensesame") + `]}}}}}`,
		`{"args": ["connect", "opensesame"], "env": [{"name": "DBPASS", "value": "opensesame"}]}`,
	} {
		if got := masked(t, document); strings.Contains(got, "opensesame") {
			t.Errorf("%s became %s", document, got)
		}
	}
}

func TestOrdinarySettingsStay(t *testing.T) {
	for pair := range strings.FieldsSeq(`
		POOL_SIZE=20 LOG_LEVEL=debug DB_HOST=db.shop.svc DB_USER=shop PWD=/app
		DATABASE_URL=postgress://db:5432/orders DATABASE_URL=postgres://shop@db:5432/orders
		REPO=ssh://git@host.test/a.git BROKERS=amqp://a:5672,amqp://b:5672 API=http://[::1]:8080/a@b
		TOKEN_FILE=/run/token SECRET_NAME=payments USE_TOKEN=true PASSWORD=$(FROM_SECRET)
		DB=postgres://shop:$(DB_PASSWORD)@db DB=postgres://shop:${PW}@db TOKEN_TTL_SECONDS=3600 MAX_TOKENS=4096
		PASSWORD_MIN_LENGTH=12 AUTH_SERVICE_URL=http://auth:8080 AUTH_MODE=proxy AUTH_UPSTREAM=auth:8080 AUTH=ldap
		KEYCLOAK_REALM=shop CACHE_KEY=products SORT_KEY=created_at MONKEY=patch KEY_VAULT=shop-prod BYPASS=cache
		PASSENGER_APP_ENV=production TOKENIZER=bert-base COOKIE_DOMAIN=shop.test
		GOOGLE_APPLICATION_CREDENTIALS=/var/secrets/key.json JWT_ISSUER=shop KMS_KEY_ID=alias/shop AUTHOR=me
		PATH=/bin GIT_SHA=9fceb02d0ae598e95dc970b74767f19372d61af8 IMAGE=registry.test/auth:v1.2
		UPSTREAM=token:8200 SHOP_AUTH_LOG_LEVEL=debug DATABASE_DSN=postgres://db:5432/shop TLS_KEY=tls.key
		ALLOW_EMPTY_PASSWORD=1 AUTH_USER=shop TOKEN_SERVICE=tokens.shop.svc
		RUN_ID=123e4567-e89b-12d3-a456-426614174000`) {
		name, value, _ := strings.Cut(pair, "=")
		if got := mask.Named(name, value); got != value {
			t.Errorf("%s became %s", pair, got)
		}
	}
	for _, command := range []string{
		"serve --token-ttl=5m --port 80 -p 8080 -port 81 -profile dev", "run -p 8080:80 --user 1000:1000 -u app:app",
		"mkdir -p data", "nginx -p /etc/nginx", "pg_isready -p $PGPORT -U shop", "login --password-stdin registry",
		"serve --password-file /run/pw --enable-auth web", "mysql -p$MYSQL_PASSWORD -h db", "serve --secret-name tls",
		"curl -H Accept:text/plain -u $USER:$PASSWORD", "python -u main.py",
	} {
		if got := mask.CommandLine(strings.Fields(command)); got != command {
			t.Errorf("the words of %s became %s", command, got)
		}
		if got := mask.Text(command); got != command {
			t.Errorf("%s became %s", command, got)
		}
	}
}

func TestOrdinaryLinesStay(t *testing.T) {
	for _, line := range masktest.Ordinary {
		if got := mask.Text(line); got != line {
			t.Errorf("%s\nbecame\n%s", line, got)
		}
	}
}

func TestOnlyTheCredentialGoes(t *testing.T) {
	for _, form := range []string{
		"cannot reach postgres://shop:§@db:5432/shop: refused",
		"smtp://me@shop.test:§@mail:587", "https://§@git.test/a",
		"level=error password=§ user=shop", `{"password":"§","user":"shop"}`, `{"msg":"{\"token\":\"§\",\"n\":1}"}`,
		"Server=db;Password=§;Pooling=true", "GET /a?token=§&page=2 200", "PGPASSWORD=§ psql -h db", "password: §\r",
		"curl -u admin:§ http://db", `curl -H "X-Api-Key: §" http://db`, "Authorization: Bearer § was refused",
		"-----BEGIN PRIVATE KEY-----\n§\nFATAL: bad key\n-----END PRIVATE KEY-----\nexiting",
		"password: |\n  §\nhost: db", "Config(user='shop', password='§', port=1)",
	} {
		const value = "s3cr3tValue"
		want := strings.ReplaceAll(form, "§", mask.Named("password", value))
		if got := mask.Text(strings.ReplaceAll(form, "§", value)); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestArgumentsThatAreObjectsKeepTheirShape(t *testing.T) {
	const document = `{"args":[{"name":"service","value":"shop"},{"name":"api-token","value":"%s"},` +
		`{"name":"hash","valueFrom":{"podTemplateHashValue":"Latest"}},7]}`
	got, want := masked(t, fmt.Sprintf(document, "x1")), fmt.Sprintf(document, mask.Named("password", "x1"))
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func knowing(variables ...corev1.EnvVar) *mask.Known {
	var known mask.Known
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Image: "shopfront:v1", Env: variables}}}}
	known.Learn(pod, &pod.Spec)
	return &known
}

func TestAKnownValueIsHiddenWhereverItIsCut(t *testing.T) {
	const value = `c0rrect"h<rse`
	known := knowing(corev1.EnvVar{Name: "URL", Value: "redis://:s3cr3tValue@db"},
		corev1.EnvVar{Name: "PW", Value: value})
	lines := []string{"got " + value, encoded(value), fmt.Sprintf("%q", value),
		"c0r\x1b[0m" + value[3:], "(s3cr3tValue)"}
	for length := 4; length < len(value); length++ {
		lines = append(lines, "got "+value[:length]+"…")
	}
	for _, line := range lines {
		if got := known.Text(line); !strings.Contains(got, aMask) || strings.Contains(got, "c0r") {
			t.Errorf("%q became %q", line, got)
		}
	}
}

func TestAWeakPasswordDoesNotSpoilTheLog(t *testing.T) {
	const line = `shopfront: password authentication failed for user "postgres" on port 54321234, app reconnecting`
	for _, value := range []string{"password", "postgres", "app", "shopfront", "543212", "connect", "failed"} {
		if got := knowing(corev1.EnvVar{Name: "DB_PASSWORD", Value: value}).Text(line); got != line {
			t.Errorf("with the password %s: %s", value, got)
		}
	}
}

func TestADoubtfulNameDoesNotSpoilTheLog(t *testing.T) {
	const line = `relation "orders" does not exist`
	if got := knowing(corev1.EnvVar{Name: "STREAM_KEY", Value: "orders"}).Text(line); got != line {
		t.Error(got)
	}
}

func TestAKeyIsHiddenWhereverItsLogBeginsOrIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, form := range []string{"%s", "    %s", "2026-01-02T03:04:05Z INFO %s", `{"level":"info","msg":"%s"}`} {
		key := masktest.NewKey(random)
		var lines []string
		for _, line := range key {
			lines = append(lines, fmt.Sprintf(form, line))
		}
		lines = append(lines, "exiting")
		for start := range len(key) - 2 {
			for split := start; split < len(lines); split++ {
				var log mask.Log
				first := log.Mask(mask.RawLines(lines[start:split]...), nil)
				rest := log.Mask(mask.RawLines(lines[split:]...), nil)
				got := strings.Join(mask.Strings(append(first, rest...)), "\n")
				for _, line := range key[1 : len(key)-1] {
					if strings.Contains(got, line[:8]) || !strings.HasSuffix(got, "exiting") {
						t.Fatalf("from line %d, split at %d:\n%s", start, split, got)
					}
				}
			}
		}
	}
}

func TestAChangeStillShows(t *testing.T) {
	before, after := mask.Named("TOKEN", "a"), mask.Named("TOKEN", "b")
	if before == after || before != mask.Named("PASSWORD", "a") {
		t.Errorf("a is %s and b is %s", before, after)
	}
}

func FuzzText(f *testing.F) {
	for _, form := range append(masktest.Texts, masktest.Ordinary...) {
		f.Add(strings.ReplaceAll(form, "§", "s3cr3tValue"))
	}
	known := knowing(corev1.EnvVar{Name: "PW", Value: "s3cr3tValue"})
	f.Fuzz(func(t *testing.T, s string) {
		mask.CommandLine(strings.Split(s, " "))
		got := known.Text(s)
		if got != s && !strings.Contains(got, aMask) || strings.Count(got, "\n") != strings.Count(s, "\n") {
			t.Errorf("%q became %q", s, got)
		}
	})
}

func BenchmarkOrdinaryLines(b *testing.B) {
	known := knowing(corev1.EnvVar{Name: "PW", Value: "s3cr3tValue"})
	for name, line := range map[string]string{
		"access": `10.1.2.3 - - [02/Jan/2026:03:04:05 +0000] "GET /api/orders/4711?page=2 HTTP/1.1" 200 512 "curl/8.5"`,
		"JSON":   `{"time":"2026-01-02T03:04:05Z","level":"info","msg":"order placed","orderId":4711,"user":"u-17"}`,
		"prose":  `2026-01-02 03:04:05 FATAL: password authentication failed for user "shop"`,
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				known.Text(line)
			}
		})
	}
}

// The rate in MB/s should be the same at both sizes.
func BenchmarkOneLongValue(b *testing.B) {
	for _, piece := range []string{
		"token=a# ", "key=", "key=#,", "token:", "a://u:#@", "a:#@",
		`-p "`, `-x 'a "`, "-----BEGIN PRIVATE KEY-----", `\`,
		"token: a\n", "name=", `key:[`, "auth:{{", "password ", "-", "a://u:b ", "password for ",
	} {
		for _, times := range []int{8_000, 80_000} {
			var value strings.Builder
			for i := range times {
				value.WriteString(strings.ReplaceAll(piece, "#", fmt.Sprint(100_000+i)))
			}
			document := []byte(env("SETTINGS", value.String()))
			b.Run(fmt.Sprintf("%q×%d", piece, times), func(b *testing.B) {
				b.SetBytes(int64(len(document)))
				for b.Loop() {
					maskedJSON(document)
				}
			})
		}
	}
}
