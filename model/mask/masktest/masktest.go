// Package masktest has the forms in which tests plant a credential, and lines that only look as if they had one.
package masktest

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
)

// A Canary is a made-up credential.
type Canary struct {
	Value string
	// head and tail are its two ends. Either can be told from anything else, however it has been escaped.
	head, tail string
}

// NewCanary makes one with an awkward character or two in the middle.
func NewCanary(random *rand.Rand) Canary {
	part := func() string {
		var out []byte
		for range 3 {
			out = append(out, byte('g'+random.IntN(20)), byte('0'+random.IntN(10)), byte('G'+random.IntN(20)))
		}
		return string(out)
	}
	middles := []string{"", "-", "_", "+", "!", "$", "%2F", "#", ".", "*", "~", "^", "é"}
	c := Canary{head: part(), tail: part()}
	c.Value = c.head + middles[random.IntN(len(middles))] + c.tail
	return c
}

// In plants the canary in a form: whole at each §, and only its letters and digits at each ¶.
func (c Canary) In(form string) string {
	return strings.NewReplacer("§", c.Value, "¶", c.head+c.tail).Replace(form)
}

// InEach is In for several forms.
func (c Canary) InEach(forms []string) (planted []string) {
	for _, form := range forms {
		planted = append(planted, c.In(form))
	}
	return planted
}

// FoundIn reports whether an output has either end of the canary.
func (c Canary) FoundIn(output string) bool {
	return strings.Contains(output, c.head) || strings.Contains(output, c.tail)
}

// NewKey returns the lines of something that looks like a private key. The last line of its body is short.
func NewKey(random *rand.Rand) []string {
	lines := []string{"-----BEGIN EC PRIVATE KEY-----"}
	for _, size := range []int{48, 48, 48, 7} {
		body := make([]byte, size)
		for i := range body {
			body[i] = byte(random.Uint32())
		}
		lines = append(lines, base64.StdEncoding.EncodeToString(body))
	}
	return append(lines, "-----END EC PRIVATE KEY-----")
}

// Names are those of variables that hold a credential.
var Names = strings.Fields(`DB_PASSWORD DBPASS DB_PASS_PROD JWT_KEY_BASE PGPASSWORD MYSQL_PWD ROOTPW apiKey
	STRIPE_KEY client-secret SECRET_KEY_BASE dbPassProd APIKEY2 AWS_SECRET_ACCESS_KEY VAULT_SECRET_ID REDIS_AUTH
	BASIC_AUTH_STAGING SENTRY_DSN GH_PAT spring.datasource.password ConnectionStrings__Password
	RABBITMQ_ERLANG_COOKIE HASH_SALT KEY NAME_SERVICE_TOKEN FILE_ENCRYPTION_KEY AUTHTOKEN SMTP_CREDS KEY_2
	SIGNINGKEY KEYSTOREPASS DBPASSPROD KEY_BASE SALT_PROD DB_PASSWORD_USER1 SESSION_SEED`)

// Texts are forms for a value, a message or a log.
var Texts = []string{
	`["AUTH" "shop" "§"]`, `<x:Password Type="Text">§</x:Password>`,
	// URLs
	"postgres://shop:§@db/shop", "redis://:§@cache", "smtp://me@shop.test:§@mail:587", "https://¶@git.test/shop.git",
	"postgres://shop:$§@db/shop", "postgres://shop:a/b?c@§@db/shop?sslmode=require", "https://¶:x-oauth-basic@git.test",
	"amqp://a:§@one:5672,amqp://a:§@two:5672", `{"url":"mysql:\/\/shop:§@db\/shop"}`, "mongodb+srv://shop:12§@db",
	"dialling postgres://shop:§…", "cloning https://¶…", "shop:§@tcp(db)/shop", "shop:§@db:5432/shop",
	"jdbc:oracle:thin:shop/§@db:1521", "https://blob.test/a?sv=1&sig=§", "https://maps.test/a?key=§&v=2",
	"/login?next=%2Fa%3Faccess_token%3D§", "https://hooks.slack.com/services/T0/B0/¶",
	"HTTPS://¶@git.test", "postgres://shop:a §@db/shop", "postgres://shop:12/§@db/shop", "shop:§@proxy",
	"https://chat.test/hooks/¶00", `{"url":"/a?b=1\u0026key=§\u0026c=2"}`,
	// Config
	"Server=db;Password=a §;Pooling=true", "machine db login shop password §", `<add key="ApiKey" value="§"/>`,
	`{"password": {"value": "§"}}`, "<token><![CDATA[§]]></token>", "key: ¶",
	"Server=db;Password=§;Pooling=true", "-Xmx1g -Ddb.password=§", "[db]\nuser = shop\npassword = §\n",
	"user: shop\r\npassword: §\r\nhost: db\r\n", `password: "§"`, "  api_key: 'a §' # rotated", `"token": §`,
	"password: |\n  §\nhost: db", "secret:\n  §", "tokens:\n  - §\n  - §", "- name: DB_PASS\n  value: §",
	"export DBPASS='§'", "<password>§</password>", `<add name="db" password="§"/>`, "requirepass §",
	`{"token": "§"}`, `{'db_pass': '§'}`, `:password => "§"`, `{"name":"API_TOKEN","value":"§"}`, `cfg["secret"] = "§"`,
	"CREATE USER shop WITH PASSWORD '§';", "ALTER USER shop IDENTIFIED BY '§';", `{"auths":{"r":{"auth":"¶"}}}`,
	// Commands
	"kubectl set env deploy/web DBPASS=§", "helm upgrade web . --set db.user=a,db.pass=§", "login -p §",
	"kubectl create secret generic db --from-literal=password=§", "curl --user admin:§ http://db", "mysql -uroot -p§",
	`curl -H "X-Api-Key: §" http://db`, `curl -H 'Authorization: token §'`, `sh -c "redis-cli -a § ping"`,
	`exec ["serve","--api-token","§"] failed`, `hook ([serve --token §]) failed`, `serve --password "a §"`,
	// Logs
	"INFO password for user shop: §", "using api key §", "| DB_PASSWORD | § |", "DB_PASSWORD -> §", "passwd=b'a §'",
	"&quot;password&quot;:&quot;§&quot;", `\u0022token\u0022:\u0022§\u0022`,
	`{"msg":"config {\"password\":\"§\"}"}`, `"{\\\"apiKey\\\": \\\"§\\\"}"`, `{"msg":"user: a\npassword: §\n"}`,
	"\x1b[36mpassword\x1b[0m=\x1b[1m§\x1b[0m", `{"msg":"\u001b[36mtoken\u001b[0m=§"}`, "password:\t§",
	`level=info token="§…`, "INFO loaded {User:shop Password:§}", "map[Authorization:[Bearer §] Accept:[*/*]]",
	`{"X-Api-Key":["§"]}`, "Cookie: theme=dark; sid=§", "sent Bearer §", "INFO the password is §",
	"Using generated security password: §", "WARN bad API key: ¶", "INFO token: § expires soon",
	"ghp_¶", "got eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.¶", "-----BEGIN RSA PRIVATE KEY-----\n¶\n¶==",
	`{"k":"-----BEGIN PRIVATE KEY-----\n¶\n-----END PRIVATE KEY-----\n"}`, "-----BEGIN PRIVATE KEY----- ¶ ¶…",
}

// Arguments are forms for the words of a command.
var Arguments = [][]string{
	{"--password=§"}, {"--api-token", "§"}, {"--requirepass", "§"}, {"-p", "§"}, {"-p§"}, {"--db-pass-prod", "§"},
	{"--user", "admin:§"}, {"--user=admin:§"}, {"-uadmin:§"}, {"-H", "X-Api-Key: §"},
	{"--header=Authorization: Basic §"},
	{"redis-cli", "-a", "§"}, {"--password", "-§"}, {"DBPASS=§", "serve"}, {"--set", "db.password=§"},
	{"sh", "-c", "TOKEN=§ serve"}, {"sh", "-ec", "mkdir -p data && login -p §"}, {"--db=postgres://shop:§@db"},
}

// Ordinary lines are evidence, and must stay whole.
var Ordinary = []string{
	`FATAL: password authentication failed for user "shop"`,
	`Access denied for user 'shop'@'10.0.0.7' (using password: YES)`,
	`NOAUTH Authentication required.`, `WRONGPASS invalid username-password pair or user is disabled.`,
	`fe_sendauth: no password supplied`, `invalid password: too short`, `password: must be at least 8 characters`,
	`KeyError: 'DB_PASSWORD'`, `InvalidTokenError: Signature has expired`, `missing env DB_PASSWORD: required`,
	`SyntaxError: Unexpected token '<', "<html>" is not valid JSON`, `DB_PASSWORD is not set`, `invalid token: expired`,
	`error: flag --password is required`, `unknown flag: --api-token`, `      --password string   the password`,
	`couldn't find key api-token in Secret shop/payments`, `secret "payments" not found`,
	`MountVolume.SetUp failed for volume "api-token" : references non-existent secret key: tls.crt`,
	`failed to fetch anonymous token: unexpected status: 401`, `pull access denied: no basic auth credentials`,
	`failed to get token: oauth2: cannot fetch token: 400 Bad Request`, `failed to load secret: shop/payments`,
	`failed to refresh token: Post "https://login.test/token": EOF`, `Basic authentication is off; Bearer token missing`,
	`Get "https://registry:5000/v2/app/manifests/v1@sha256:abc": refused`, `failed to pull registry:5000/app@sha256:abc`,
	`Back-off pulling image "registry.test/shop/auth:a1b2c3d"`, `docker-pullable://nginx:1.7@sha256:abc`,
	`dial tcp auth:8080: connect: connection refused`, `GET https://shop.test/users?mail=me@shop.test 200`,
	`auth: user alice signed in`, `auth.go:42: token refreshed`, `    at Auth.login (/app/auth.js:10:5)`,
	`ERROR 1 --- [main] c.s.auth.TokenFilter : Could not reach the issuer`, `cache miss key=user:123 pass=2`,
	`duplicate key value violates unique constraint "users_pkey"`, `Key (id)=(42) already exists.`,
	`{"key":"node-role","prompt_tokens":1234,"token":null,"password":""}`, `level=warn token= user=shop password=****`,
	`User "system:serviceaccount:auth:default" cannot get resource "secrets"`, `sending to user:alice@shop.test`,
	`expected a block that starts with -----BEGIN PRIVATE KEY----- but found none`, "secret:\n  secretName: tls",
	`sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08`, "\x1b[31mERROR\x1b[0m\tno token",
	`class path resource [org/springframework/boot/autoconfigure/security/oauth2/OAuth2ClientConfiguration.class]`,
	`WWW-Authenticate: Bearer realm="https://login.test"`, `unmounted volumes=[default-token-x7k2p data-0]`,
	`auth=failed token_id=42 sig=SIGTERM`, `{"auth":"ok","token":"valid"}`, `failed to refresh token: invalid_grant`,
	`missing secret: DB_PASSWORD`, `failed to get credentials: AccessDenied`, `Unrecognized token 'abc123'`,
	`    password = os.environ["DB_PASSWORD"]`, `    conn = connect(host=host, password=password)`,
	`sh: DB_PASSWORD: unbound variable`, `could not read password: inappropriate ioctl for device`,
	`open /var/run/secrets/kubernetes.io/serviceaccount/token: permission denied`, `POST /oauth/token 200 12ms`,
	`wrong password for user "shop": giving up`, `password reset`, `Pulling image "auth:abc1234"`, `git log -p main`,
	`3 node(s) had untolerated taint {dedicated-key: gpu}`, `module:host.test/a/b@v1.2.3/c`, `dial http://db:5432…`,
	`at file:///app/node_modules/@nestjs/core/index.js:1:2`, `GET http://shop.test:8080/@alice/posts`,
	`API_KEY: environment variable not found`, `state: token -> refresh loop`,
	`auth:apps/Deployment:shop/auth`, `containers with unready status: [auth token-refresher]`,
}
