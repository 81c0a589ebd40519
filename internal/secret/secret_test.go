package secret_test

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/secret"
)

func TestCredentialsAreHiddenByName(t *testing.T) {
	t.Parallel()
	// «…» marks what must be hidden.
	for _, text := range []string{
		"  DB_PASSWORD: «pear»",
		"\uFEFFpassword: «pear»\r\n",
		"  adminPassword: \"«a pear»\" # rotated yearly",
		"  - api-key: '«it''s»'",
		"  # token: «pear»",
		`- "password: «a pear»"`,
		"  password: &shared «pear»",
		"    - name: PGPASSWORD\r\n      value: «pear and plum»\r\n    - name: PGUSER\r\n      value: shop",
		`{"name": "JWT_SECRET", "value": "«pear»"}`,
		"env: [{name: SMTP_PASS, value: «pear»}, {name: MODE, value: fast}]",
		"auth: {user: shop, clientSecret: «pear», port: 1}",
		"  \"aws_secret_access_key\": \"«pear»\",",
		"private_key = «pear»",
		"export SECRET_KEY_BASE=«pear» && run",
		"args: [--db-password=«pear», --verbose]",
		"  - --token\n  - «pear»\n  - --verbose",
		"- \"MYSQL_PWD=«pear»\"",
		"url: https://example.com/hook?token=«pear»&mode=fast",
		"Server=db;Password=«pear»;Port=1",
		"url: postgres://shop:«pear»@db:5432/shop",
		"dsn: shop:«pear»@tcp(db:3306)/shop",
		"secretKey: «q8Zr41mXv0Lw7Tn2Ks»",
		"DB_PASSWORD_PROD: «pear»\nDBPASS: «pear»\nAPI_KEY_2: «pear»",
		"password: «$pear5x»\npassword: «pear$(q9»\npassword: «pear{{9z»",
		`args: ["--password", "«pear»", "--user", "shop"]`,
		"command: mysql --password «pear» shop",
		"  -----BEGIN RSA PRIVATE KEY-----\n  «cGVhcg»\n  «cGx1bQ==»\n  -----END RSA PRIVATE KEY-----\n  trailer",

		"automountServiceAccountToken: false\nMAX_TOKEN: \"4096\"\nPROXY_BYPASS: localhost\nPASSWORD_RESET_URL: https://example.com",
		"PASSWORD=${DB_PASSWORD}\nTOKEN={{ .token }}\nurl: postgres://shop:$PASSWORD@db",
		"secretName: db\nexistingSecret: db\nsecret: db\nsecretKey: password\npasswordKey: admin\ntopologyKey: zone",
		"existingPassword: db\nIMAGE_PULL_SECRET: registry",
		"password: ${DB_PASSWORD}\ntoken: $(TOKEN)\napiKey: '{{ .Values.key }}'\npassword: <path:shop#key>",
		"password: ENC[AES256_GCM,data:abc]\ntoken: vault:shop#token",
		"password: |\npassword: *shared\npassword: \"\"\npassword:",
		"GOOGLE_APPLICATION_CREDENTIALS: /var/run/key.json\nPASSWORD_FILE: key",
		"- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: {name: db, key: password}",
		"fluxcd.io/tag.token: semver:~1",
		"- --token\n- --verbose",
		"image: oci://registry.example.com:5000/web@sha256:abc",
		"the registry refused the token: it has expired",
	} {
		plain := strings.NewReplacer("«", "", "»", "").Replace(text)
		want := regexp.MustCompile("«[^»]*»").ReplaceAllLiteralString(text, secret.Placeholder)
		var none *secret.Values
		if got := none.Hide(plain); got != want || none.Hide(got) != got {
			t.Errorf("got\n%s\nthen\n%s\nwant\n%s", got, none.Hide(got), want)
		}
	}
}

func valuesOf(t *testing.T, files map[string]string, sources secret.Sources) *secret.Values {
	t.Helper()
	tree := secret.Tree{Read: func(path string) ([]byte, error) { return []byte(files[path]), nil }}
	tree.Paths = func() ([]string, error) { return slices.Collect(maps.Keys(files)), nil }
	known, err := secret.New(func(value string) bool { return value == "shop-db" }).With(tree, sources)
	if err != nil {
		t.Fatal(err)
	}
	return known
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestValuesAreHiddenWhereverTheyStand(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("ripe-pear-", 9)
	known := valuesOf(t, map[string]string{"apps/db.env": "\uFEFFA=from-env-file\r\n# B=commented-out\r\n", "apps/key.txt": "from-a-file\n"}, secret.Sources{
		Entries: []secret.Entry{
			{Key: "url", Value: "made-up-value"}, {Key: "a", Value: encoded("was-encoded")}, {Key: "b", Value: `it's "so"`}, {Key: "c", Value: "pear42"},
			{Key: "d", Value: long}, {Key: "config", Value: "mode: very-fast\nseed: q8Zr41mXv0Lw7Tn2Ks\npassword: in-a-block\n"},
			{Key: "e", Value: "postgres"}, {Key: "h", Value: "v2.0.0-rc1"}, {Key: "f", Value: "5432"}, {Key: "DB_HOST", Value: "db.example.com"}, {Key: "g", Value: "shop-db"},
			{Key: "url", Value: "https://git.example.com/fleet", Descriptive: true},
		},
		Files: []secret.File{{Path: "apps/db.env"}, {Path: "../key.txt", Key: "key", AnyFolder: true}},
	})
	for text, want := range map[string]string{
		"x: db-made-up-value/1":                 "x: db-(hidden)/1",
		"x: " + encoded("made-up-value"):        "x: (hidden)",
		"was-encoded " + encoded("was-encoded"): "(hidden) (hidden)",
		`'it''s "so"' "it's \"so\""`:            `'(hidden)' "(hidden)"`,
		"pear42, and pear421":                   "(hidden), and pear421",
		long[:40] + "… was cut":                 "(hidden)… was cut",
		"q8Zr41mXv0Lw7Tn2Ks in-a-block":         "(hidden) (hidden)",
		"from-env-file commented-out":           "(hidden) (hidden)",
		"web:v2.0.0-rc1":                        "web:v2.0.0-rc1",
		"from-a-file":                           "(hidden)",
		"postgres:5432 db.example.com":          "postgres:5432 db.example.com",
		"name: shop-db\nmode: very-fast":        "name: shop-db\nmode: very-fast",
		"https://git.example.com/fleet":         "https://git.example.com/fleet",
	} {
		if got := known.Hide(text); got != want {
			t.Errorf("Hide(%q) = %q, want %q", text, got, want)
		}
	}
	if got, want := known.HideIn("apps/key.txt", "a: 1\r\n\r\n  b\n"), "(hidden)\r\n\r\n  (hidden)\n"; got != want {
		t.Errorf("a generator's file is %q, want %q", got, want)
	}
}

func TestWhatAReplacementCopiesIsHiddenInRenderings(t *testing.T) {
	t.Parallel()
	known := valuesOf(t, nil, secret.Sources{
		Entries: []secret.Entry{{Key: "user", Value: "admin"}, {Key: "pin", Value: "7"}, {Key: "pair", Value: "left:right"}, {Key: "other", Value: "plum"}},
		Copies:  []secret.Copy{{FieldPath: "stringData.user"}, {FieldPath: "data.[pin]"}, {FieldPath: "stringData.pair", Delimiter: ":"}},
	})
	text := "admin " + encoded("admin") + " 7 right plum web:1.7.0 administrator"
	if got, want := known.Rendered().Hide(text), "(hidden) (hidden) (hidden) (hidden) plum web:1.7.0 administrator"; got != want {
		t.Errorf("rendered: got %q, want %q", got, want)
	}
	if got := known.Hide(text); got != text {
		t.Errorf("as written: got %q", got)
	}
}

func TestHidePatch(t *testing.T) {
	t.Parallel()
	known := valuesOf(t, map[string]string{"café.yaml": ""}, secret.Sources{Files: []secret.File{{Path: "café.yaml", Key: "k"}}})
	patch := func(older, newer, whole string) string {
		return "diff --git a/web.yaml b/web.yaml\n--- a/web.yaml\n+++ b/web.yaml\n@@ -1,3 +1,2 @@\n - name: DB_PASSWORD\n-  value: " + older + "\n--- a/café.yaml\n+  value: " + newer +
			"\n\\ No newline at end of file\ndiff --git \"a/caf\\303\\251.yaml\" \"b/caf\\303\\251.yaml\"\n--- \"a/caf\\303\\251.yaml\"\n+++ /dev/null\n@@ -1 +0,0 @@\n-" + whole + "\n"
	}
	if got, want := string(known.HidePatch([]byte(patch("pear", "plum", "a: 1")))), patch("(hidden)", "(hidden)", "(hidden)"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAnExcerptThatOpensWithAVariablesValue(t *testing.T) {
	t.Parallel()
	known := valuesOf(t, nil, secret.Sources{Entries: secret.Written("- name: DB_PASSWORD\n  value: swordfish\n")})
	got := known.HideLines("web.yaml", []string{"  value: swordfish", "- name: FISH", "  value: swordfish"})
	if want := []string{"  value: (hidden)", "- name: FISH", "  value: swordfish"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatAChartIsGivenFromASecretIsHiddenInRenderings(t *testing.T) {
	t.Parallel()
	values := "db: {host: db.internal.example, user: postgres, pwd: plum, replicas: 3}\nargs: [swordfish]\nservice: {type: ClusterIP, enabled: true}\nname: shop-db\n"
	known := valuesOf(t, nil, secret.Sources{
		Entries:   []secret.Entry{{Key: "values.yaml", Value: encoded(values)}, {Key: "motto", Value: "marmalade"}, {Key: "other.yaml", Value: "a: unread-value\nb: 1"}},
		ChartKeys: []string{"values.yaml", "motto"},
	})
	hidden := []string{"db.internal.example", "plum", "swordfish", "marmalade", encoded("swordfish"), encoded("postgres:swordfish@db")}
	shown := "postgres 3 ClusterIP true shop-db unread-value " + encoded("nothing of the kind")
	if got, want := known.Rendered().Hide(strings.Join(hidden, " ")+" "+shown), strings.Repeat("(hidden) ", len(hidden))+shown; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
