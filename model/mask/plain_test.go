package mask_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/model/mask"
)

func TestASettingLosesWhatIsNotPlainlyHarmless(t *testing.T) {
	for _, form := range []string{
		"§", "team=§,dataset=shop", "6612093847:§", "https://rpc.shop.test/v3/§", "alice:§,bob:x",
		"echo § | docker login -u ci --password-stdin", "mc alias set store http://minio:9000 admin §", `{"hook":"§"}`,
	} {
		for _, value := range []string{
			"9f8c1d2e3b4a59687766554433221100", "Tr0ub4dor", "Winter2026!", "lighthouse1987", "xK9mP2vL5qW8",
			"7c9e6679-7425-40de-944b-e07fc1f90ae7", "X7K2P-9QW4R-M3T8V", "qzkxwvbnmtrplkjh", "applecrumble42", "Maple-Harbour-381",
		} {
			got := mask.Named("SETTINGS", strings.ReplaceAll(form, "§", value))
			if want := strings.ReplaceAll(form, "§", mask.Named("password", value)); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		}
	}
}

func TestAUserAndAPasswordAreNoPath(t *testing.T) {
	if got := mask.Named("GRAPH_AUTH", "admin/opensesame"); strings.Contains(got, "opensesame") {
		t.Error(got)
	}
}

func TestACommandThatPythonPrintsLosesItsToken(t *testing.T) {
	if got := mask.Text("Command '['deploy', '--token', 'opensesame']' failed"); strings.Contains(got, "opensesame") {
		t.Error(got)
	}
}

func TestAReferenceThatAReplayFollowsStays(t *testing.T) {
	const document = `{"annotations":{"kubectl.kubernetes.io/update-source-id":"web:7c9e6679-7425-40de-944b-e07fc1f90ae7"}}`
	if got := masked(t, document); got != document {
		t.Error(got)
	}
}

func TestGeneratedValuesAreHiddenUnderAnyName(t *testing.T) {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	random := rand.New(rand.NewPCG(3, 3))
	for _, alphabet := range []string{
		digits + "abcdef", lower + digits, upper + digits, lower + upper + digits, lower + upper + digits + "+/",
		lower + upper + digits + "-_", lower + upper + digits + "!#$%^*", lower + upper,
	} {
		const tries, length = 1000, 24
		var kept []string
		for range tries {
			value := make([]byte, length)
			for i := range value {
				value[i] = alphabet[random.IntN(len(alphabet))]
			}
			if !mask.IsMasked(mask.Named("SETTING", string(value))) {
				kept = append(kept, string(value))
			}
		}
		if len(kept) > tries/200 {
			t.Errorf("%d of %d stayed, such as %s", len(kept), tries, kept[:5])
		}
	}
}

func TestWhatIsPlainlyHarmlessStays(t *testing.T) {
	for pair := range strings.FieldsSeq(`
		TLS_SECRET=shop-tls-2026 EXISTING_SECRET=orders-db DB_SECRET=database/creds/orders-rw TOKEN_BUCKET_CAPACITY=25000
		MODEL=Qwen2-5-72B-Instruct-GPTQ-Int4 S3_KEY=exports/2026/orders.parquet CREDENTIALS=/gcp/workload/sa-prod
		OAUTH_CLIENT_ID=0oa1b2c3d4E5f6G7h8i9 MIGRATION=20261230120000_add_gift_cards SINCE=2026-12-30T10:00:00Z
		JAVA_OPTS=-Xmx1024m,-XX:+UseG1GC,-XX:MaxRAMPercentage=75.0,-Dlog4j2.formatMsgNoLookups=true TIMEOUT=1h30m15s
		DB=orders.c9akciq32xyz.eu-west-1.rds.amazonaws.com PEER=web-7d9f8b6c5-x7k2p SUBNET=subnet-0a1b2c3d4e5f67890
		BASE=shop/api@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08 APP=1.4.2-rc.1+g3f9a1c2
		CIPHERS=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 MAIN=com.shop.CheckoutApplicationContextInitializer
		CHARSET=utf8mb4_0900_ai_ci NODE=m6g.2xlarge TZ=America/Argentina/Buenos_Aires MATCH=^/api/v[0-9]+/orders$
		ROLE=arn:aws:kms:eu-west-1:111122223333:key/7c9e6679-7425-40de-944b-e07fc1f90ae7
		DB_HOST=postgres16 SCHEMA=a3f9c2e17b04 PASSWORD_CHECKER=shop.accounts.checks.MinimumLength
		FEATURES=internationalization,healthchecks CONTACT=on-call@shop.test SCHEDULE=*/15 CIDR=2001:db8:85a3::/64`) {
		name, value, _ := strings.Cut(pair, "=")
		if got := mask.Named(name, value); got != value {
			t.Errorf("%s became %s", pair, got)
		}
	}
}

func TestASecretsValuesAreHiddenAndItsAddressesStay(t *testing.T) {
	var known mask.Known
	known.LearnSecret(map[string][]byte{
		"value": []byte("correct horse battery\n"), "url": []byte("postgres://orders_rw:opensesame@orders-db:5432/shop"),
		"host": []byte("orders-db"), "username": []byte("orders_rw"), "app.ini": []byte("[database]\npassword = swordfish\n"),
	})
	const form = `["AUTH" "orders_rw" "§"] to orders-db:5432 [database]`
	for _, value := range []string{"correct horse battery", "opensesame", "swordfish"} {
		got, want := known.Text(strings.ReplaceAll(form, "§", value)), strings.ReplaceAll(form, "§", mask.Named("password", value))
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
