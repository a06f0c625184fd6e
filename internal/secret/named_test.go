package secret

import (
	"encoding/base64"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

var anyLabel = regexp.MustCompile(`\[masked [^#\]]+ #\d+\]`)

// masksOnly fails the test unless the value, standing for each "§" of a form, is all that goes.
func masksOnly(t *testing.T, form, value string) {
	t.Helper()
	got := Scrub(strings.ReplaceAll(form, "§", value))
	if anyLabel.ReplaceAllString(got, "§") != form {
		t.Errorf("%q with %q became %q", form, value, got)
	}
}

func TestValueBesideItsName(t *testing.T) {
	t.Parallel()
	forms := []string{
		`NAME=§`, `export NAME="§"`, `NAME = '§'  # note`, `NAME: §`, `"NAME": "§",`, `\"NAME\": \"§\"`, `NAME := "§"`,
		`'NAME' => '§',`, `NAME ?= §`, `NAME <- "§"`, `ENV NAME §`, `#define NAME "§"`, `run --NAME § --fast`, `run --NAME=§ && next`,
		`NAME: str = "§"`, `NAME: Optional[str] = "§"`, `NAME: Final[str] = "§"`, `NAME: str | None = "§"`, `NAME: Credential = "§"`,
		`const NAME: &'static str = "§";`, `var NAME string = "§"`, `char NAME[] = "§";`, `val NAME: String? = "§"`,
		`${NAME:-§}`, `x="${NAME:=§}"`, `<NAME>§</NAME>`, `<NAME><![CDATA[§]]></NAME>`, `<add key="NAME" value="§" />`,
		"- name: NAME\n  value: §\n", "- name: NAME\r\n  value: \"§\"\r\n", "+- name: NAME\n+  value: §\n",
		`{"name": "NAME", "value": "§"}`, "{\n \"name\": \"NAME\",\n \"value\": \"§\"\n}",
		`os.getenv("NAME", "§")`, `os.environ["NAME"] = "§"`, `env.get("NAME") or "§"`, `process.env.NAME || '§'`, "env.NAME ?? `§`",
		`setNAME("§")`, `NAME = []byte("§")`, `NAME = b"§"`, "NAME = (\n    \"§\"\n)", "NAME: >-\n  §\n", "NAME =\n  \"§\";",
		"variable \"NAME\" {\n  default = \"§\"\n}", "variable \"NAME\" {\n  type    = string\n  default = \"§\"\n}",
		`NAME = @"§";`, `let NAME = String::from("§");`, `char NAME[33] = "§";`, `char NAME[KEY_LEN] = "§";`, `NAME: str = Field(default="§")`,
		`NAME = Buffer.from('§')`, `NAME = pydantic.SecretStr("§")`, "<key>NAME</key>\n\t<string>§</string>", `<name>NAME</name><value>§</value>`,
		`<meta-data android:name="x.NAME" android:value="§"/>`, `NAME=["§"]`,
		`https://host/path?NAME=§&page=2`, `Server=db;NAME=§;Port=1`, "\x1b[1mNAME\x1b[0m=\x1b[32m§\x1b[0m",
	}
	names := []string{
		"AWS_SECRET_ACCESS_KEY", "api_key", "ApiKey", "MISTRAL_KEY", "client-secret", "DB_PASSWORD", "AuthToken", "SECRET_KEY_BASE",
		"API_KEYS", "SECRETS", "OPENAI_KEY_PROD", "AZURE_OPENAI_KEY1", "openaiKey", "accessTokens",
	}
	values := []string{made(alnum+"/+", 40), made("0123456789abcdef", 32), made(alnum, 24), "3f2b8c1e-9a4d-4e7f-b6c5-0d1e8a7f9b2c", made(alnum, 43) + "="}
	for _, form := range forms {
		for _, name := range names {
			for _, value := range values {
				masksOnly(t, strings.ReplaceAll(form, "NAME", name), value)
			}
		}
	}
}

func TestPasswords(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{
		{`password = "§"`, "Summer2024!"},
		{`DB_PASS=§`, "x7Kq!9z#Lm2"},
		{`"pwd": "§"`, "k&9^Tz*q2=Vb"},
		{`SECRET_KEY = '§'`, "django-insecure-" + made(alnum[26:]+"!@#%^&*(-_=+)", 50)},
		{`password = "§"`, "Xk9;q2(Lm7zP4vRw"},
		{`password: '§',`, "h7Gq<2Lm]7zP4vRw"},
		{`password = "§"`, "(k9^Q2<m7]P4*vR"},
		{`SECRET_KEY_PRODUCTION_EU_WEST_1=§`, made(alnum, 32)},
		{`DB_PASSWORD=§`, "Xk9*q2Lm7zP4vRw8Tn"},
		{"DB_PASSWORD=§\n", "Xk9q2Lm7&zP4vRw8Tn"},
		{`DB_PASSWORD=§&reboot`, "Xk9q2Lm7zP4vRw8Tn"},
		{`https://host/maps?key=§&v=3`, made(alnum, 32)},
		{`API_KEYS = ["§", "§"]`, made(alnum, 32)},
		{`SECRETS=§,§`, made(alnum, 32)},
		{"+tokens:\n+  - §\n+  - §\n+next: 1", made(alnum, 32)},
		{`curl -u admin:§ https://host`, made(alnum, 32)},
		{`CREATE USER app IDENTIFIED BY '§';`, "x7Kq!9zLm2"},
		{`mysqldump -u root -p"§" app`, made(alnum, 24)},
		{`mysql -uroot -p§ app`, made(alnum, 24)},
		{`docker login -u me -p § host`, made(alnum, 24)},
		{`redis-cli -h cache -a §`, made(alnum, 24)},
		{`requests.get(u, auth=("me", "§"))`, made(alnum, 24)},
		{`HTTPBasicAuth('me', '§')`, made(alnum, 24)},
		{`smtp.login("me@example.com", "§")`, made(alnum, 24)},
		{`psk="§"`, made(alnum, 32)},
		{`https://host/blob?sv=2020&sig=§`, made(alnum, 32)},
		{`curl --user "$USER:§" https://host`, "x7Kq!9zLm2"},
		{`Authorization: Bearer §`, made(alnum, 32)},
		{`"Authorization": "Basic §"`, base64.StdEncoding.EncodeToString([]byte("app:" + made(alnum, 12)))},
		{`//registry.example.com/:_authToken=§`, made(alnum, 32)},
		{`postgres://app:§@host/db`, "PASSWORD"},
		{`postgres://app:§@host:5432/db?user=a@b`, "hunter2"},
		{`redis://:§@host`, "p%40ss-w0rd"},
		{`"amqp://me@example.com:§@host"`, "p@ss#w/rd"},
		{`mongodb+srv://${USER}:§@a.example,b.example/db`, made(alnum, 16)},
		{`"https:\/\/app:§@host\/"`, "hunter2"},
		{`app:§@tcp(host:3306)/db`, "hunter2"},
		{`https://§@host:8080/1`, made("0123456789abcdef", 32)},
		{`https://§:x-oauth-basic@host/`, "ghp_" + made(alnum, 36)},
		{`s3://§:§@bucket`, "AKIA" + made(alnum[:26], 16)},
	} {
		masksOnly(t, c[0], c[1])
	}
}

func TestNearlyEveryRandomValueIsMasked(t *testing.T) {
	t.Parallel()
	const tries = 2000
	random := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{alnum, alnum + "+/", alnum + "-_", alnum[26:], alnum[:26] + "234567", "0123456789abcdef"} {
		for _, length := range []int{20, 32, 64} { // in order, so that the seed fixes the values
			mostMissed := map[int]int{20: tries / 20, 32: tries / 200, 64: 0}[length]
			missed := 0
			for range tries {
				value := make([]byte, length)
				for i := range value {
					value[i] = alphabet[random.IntN(len(alphabet))]
				}
				if strings.Contains(Scrub(`api_key = "`+string(value)+`"`), string(value)) {
					missed++
				}
			}
			t.Logf("%d of %d missed: %d characters of %s", missed, tries, length, alphabet)
			if missed > mostMissed {
				t.Errorf("more than %d", mostMissed)
			}
		}
	}
}

func TestAMaskHidesNoCode(t *testing.T) {
	t.Parallel()
	random := made(alnum, 24)
	for _, s := range []string{
		`token = ` + random + `(user)`,
		`token = ` + random + `[0]`,
		`token = "$(` + random + `)"`,
		`TOKEN=$` + random,
		`TOKEN= ./` + random,
		`token = f"{` + random + `()}"`,
		`url = "?token="+eval(` + random + `)+"&x"`,
		`run "token="x9K&reboot&"" now`,
		`secret = "` + base64.StdEncoding.EncodeToString([]byte("import os; os.system('make clean')")) + `"`,
		`curl http://a:b;reboot;@host http://a:b&reboot&@host http://a:$(reboot)@host`,
		`api_key = a1*b2+c3-d4/e5+f6*g7`,
		`password=a1*B2+c3*D4`, `password = "Xk9zP4;sh<Lm7"`, `password = "Xk9zP4;q2(Lm7)"`, `password = "Xk9zP4;sh$Lm7"`, `password = f"Xk9zP4;{Lm7}"`,
		`password = "Xk9zP4|/tmp/X1"`, `password=Xk9zP4*evil`, `token = eval("` + random + `")`, `token = os.system("` + random + `")`,
		"@@ -1 +1 @@\n" + `token = "a1b2c3d4[-"; -]reboot[-; "-]e5f6a7b8"`, "@@ -1 +1 @@\n" + `password = "[-";-]Ab1&reboot&[-;"-]"`,
		`check(token, ` + random + `)`,
		"return token\n" + random,
	} {
		if got := Scrub(s); got != s {
			t.Errorf("%q became %q", s, got)
		}
	}
}

func TestNamesAndWordsAreNoSecrets(t *testing.T) {
	t.Parallel()
	random := made(alnum, 24)
	for _, s := range []string{
		`token = settings.OAUTH2_ACCESS_TOKEN`, `secret: my-app-tls-secret-v2`, `api_key = "YOUR_API_KEY_GOES_HERE"`,
		`password = base64EncodedPassword`, `private_key = "/etc/ssl/private/x509-v3.pem"`, `token: ${{ secrets.GITHUB_TOKEN }}`,
		`auth = "TLS_ECDHE_RSA_WITH_RC4_128_SHA"`, `token = "https://a.example/x9/q7z/k2"`,
		`{hexKey: hexPKCS8TestECKey}`, `strip secrets GHSA-8mxv-9xhp-86h4`, `docker run -u 1000:1000 -u www-data:www-data`, `password = "[A-Za-z0-9]+"`, `idempotencyKey = "` + random + `"`, `publicKeys = ["` + random + `"]`,
		`cache_key = "` + random + `"`, `PUBLIC_KEY=` + random, `key = "` + random + `"`, `token_id: ` + random, `tokenizer = "` + random + `"`,
		`postgres://app:${PASSWORD}@host postgres://app:$PASSWORD@host postgres://%s:%s@host ftp://user:password@host`,
		`http://host:8080/@scope/name http://host:80?mail=a@b ssh://git@host:22/a@b docker://alpine:3.20@sha256:` + random,
	} {
		if got := Scrub(s); got != s {
			t.Errorf("%q became %q", s, got)
		}
	}
}

func TestAnyMixtureKeepsItsLines(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 2))
	pieces := append([]string{"\n", " ", `"`, "@", ":", "\x1b", "value", "@@ -", "[-", "-]", "{+", "+}", "\n~\n", "\n+", "keys", ",", made(alnum, 40), made(alnum, 11), "AKIA" + made(alnum[:26], 16)}, hostile...)
	for range 20000 {
		var s string
		for range random.IntN(12) {
			s += pieces[random.IntN(len(pieces))]
		}
		got := Scrub(s)
		if strings.Count(got, "\n") != strings.Count(s, "\n") || strings.Count(got, `"`) != strings.Count(s, `"`) {
			t.Fatalf("%q became %q", s, got)
		}
	}
}

func TestBothSidesOfAWordDiffAreMasked(t *testing.T) {
	t.Parallel()
	const header = "@@ -1 +1 @@\n"
	for _, form := range []string{
		`API_KEY = [-"§"-]{+"§"+}`, `[-API_KEY=§-]{+API_KEY=§+}`, `API_KEY = "[-§-]{+§+}"`, `[-old-]{+API_KEY+}: {+§+}`,
		"API_KEY = \x1b[31m\"§\"\x1b[m\x1b[32m\"§\"\x1b[m", " API_KEY = \n-\"§\"\n+\"§\"\n~\n",
	} {
		masksOnly(t, header+form, made(alnum, 32))
	}
	masksOnly(t, header+`password = [-"§"-]{+"§"+}`, "Xk9;q2(Lm7zP4vRw")
	masksOnly(t, header+`API_KEY = "[-§-]{+§+}§[-§-]{+§+}"`, "x7Kq9zLm2") // by characters
}
