package secret

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const alnum = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// made returns n characters of an alphabet. Secrets are made as the tests run,
// so that no scanner finds one in this file.
func made(alphabet string, n int) string {
	random := rand.New(rand.NewPCG(uint64(n), uint64(len(alphabet))))
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(out)
}

func TestTokens(t *testing.T) {
	t.Parallel()
	upper, hex := alnum[:26]+"234567", "0123456789abcdef"
	pem := strings.Join(append([]string{marker("BEGIN", "RSA ")}, keyLines(1, 300)...), "\n")
	samples := []struct{ kind, lead, value string }{
		{"AWS access key", "", "AKIA" + made(upper, 16)},
		{"AWS secret key", "aws_secret_access_key = ", made(alnum+"/+", 40)},
		{"AWS secret key", `env["AWS_SECRET_ACCESS_KEY"] = "`, made(alnum, 40)},
		{"AWS secret key", `Setenv("AWS_SECRET_ACCESS_KEY", "`, made(alnum, 40)},
		{"AWS secret key", `\"SecretAccessKey\": \"`, made(alnum, 40)},
		{"AWS secret key", "aws configure set aws_secret_access_key ", made(alnum, 40)},
		{"Azure storage key", "AccountKey=", made(alnum, 86) + "=="},
		{"GitHub token", "", "ghp_" + made(alnum, 36)},
		{"GitHub token", "", "github_pat_" + made(alnum, 22) + "_" + made(alnum, 59)},
		{"GitLab token", "", "glpat-" + made(alnum, 20)},
		{"Google API key", "", "AIza" + made(alnum, 35)},
		{"Google OAuth secret", "", "GOCSPX-" + made(alnum, 28)},
		{"Google OAuth token", "", "ya29." + made(alnum, 120)},
		{"Anthropic key", "", "sk-ant-api03-" + made(alnum, 95)},
		{"OpenAI key", "", "sk-proj-" + made(alnum, 100)},
		{"OpenAI key", "", "sk-" + made(alnum, 48)},
		{"Slack token", "", "xoxb-" + made(digits, 12) + "-" + made(digits, 13) + "-" + made(alnum, 24)},
		{"Slack webhook", "https://hooks.slack.com/services/", "T" + made(upper, 8) + "/B" + made(upper, 9) + "/" + made(alnum, 24)},
		{"Stripe key", "", "sk_live_" + made(alnum, 24)},
		{"npm token", "", "npm_" + made(alnum, 36)},
		{"PyPI token", "", "pypi-AgE" + made(alnum, 150)},
		{"SendGrid key", "", "SG." + made(alnum, 22) + "." + made(alnum, 43)},
		{"Hugging Face token", "", "hf_" + made(alnum, 34)},
		{"DigitalOcean token", "", "dop_v1_" + made(hex, 64)},
		{"Docker token", "", "dckr_pat_" + made(alnum, 27)},
		{"Shopify token", "", "shpat_" + made(hex, 32)},
		{"Vault token", "", "hvs." + made(alnum, 90)},
		{"age key", "", "AGE-SECRET-KEY-1" + made(upper, 58)},
		{"Google API key", "", "AQ." + made(alnum+"_-", 50)},
		{"Bedrock key", "", "ABSK" + made(alnum, 126) + "=="},
		{"Cerebras key", "", "csk-" + made(alnum[26:], 48)},
		{"Groq key", "", "gsk_" + made(alnum, 52)},
		{"LangSmith key", "", "lsv2_pt_" + made(hex, 32) + "_" + made(hex, 10)},
		{"NVIDIA key", "", "nvapi-" + made(alnum, 64)},
		{"OpenAI key", "", "sk-" + made(hex, 32)},
		{"Perplexity key", "", "pplx-" + made(alnum, 48)},
		{"Pinecone key", "", "pcsk_" + made(alnum, 6) + "_" + made(alnum, 63)},
		{"Replicate token", "", "r8_" + made(alnum, 37)},
		{"Tavily key", "", "tvly-dev-" + made(alnum, 32)},
		{"Together key", "", "tgp_v1_" + made(alnum, 43)},
		{"xAI key", "", "xai-" + made(alnum, 80)},
		{"Alibaba access key", "", "LTAI" + made(alnum, 20)},
		{"Databricks token", "", "dapi" + made(hex, 32) + "-2"},
		{"Fly.io token", "", "fm2_" + made(alnum, 200)},
		{"Heroku key", "", "HRKU-" + made(alnum, 60)},
		{"Netlify token", "", "nfp_" + made(alnum, 36)},
		{"PlanetScale token", "", "pscale_pw_" + made(alnum, 43)},
		{"Pulumi token", "", "pul-" + made(hex, 40)},
		{"Supabase key", "", "sbp_" + made(hex, 40)},
		{"Supabase key", "", "sb_secret_" + made(alnum, 31)},
		{"Tailscale key", "", "tskey-auth-" + made(alnum, 17) + "-" + made(alnum, 33)},
		{"Terraform token", made(alnum, 14) + ".", "atlasv1." + made(alnum, 67)},
		{"Vercel token", "", "vck_" + made(alnum, 56)},
		{"Atlassian token", "", "ATATT3" + made(alnum, 177) + "=" + made(upper, 8)},
		{"Buildkite token", "", "bkua_" + made(hex, 40)},
		{"CircleCI token", "", "CCIPAT_" + made(alnum, 22) + "_" + made(hex, 40)},
		{"RubyGems key", "", "rubygems_" + made(hex, 48)},
		{"Sonar token", "", "sqp_" + made(hex, 40)},
		{"Brevo key", "", "xkeysib-" + made(hex, 64) + "-" + made(alnum, 16)},
		{"Discord webhook", "https://discord.com/api/webhooks/" + made(digits, 18) + "/", made(alnum, 68)},
		{"Figma token", "", "figd_" + made(alnum, 40)},
		{"Grafana token", "", "glsa_" + made(alnum, 32) + "_" + made(hex, 8)},
		{"Linear key", "", "lin_api_" + made(alnum, 40)},
		{"New Relic key", "", "NRAK-" + made(upper, 27)},
		{"Notion token", "", "ntn_" + made(digits, 11) + made(alnum, 35)},
		{"Postman key", "", "PMAK-" + made(hex, 24) + "-" + made(hex, 34)},
		{"Sentry token", "", "sntryu_" + made(hex, 64)},
		{"Slack token", "", "xoxc-" + made(digits, 12) + "-" + made(digits, 13) + "-" + made(hex, 64)},
		{"Slack token", "", "xoxd-" + made(alnum, 60) + "%2B" + made(alnum, 30)},
		{"Square token", "", "sq0atp-" + made(alnum, 22)},
		{"Telegram token", "https://api.telegram.org/bot" + made(digits, 10) + ":", made(alnum, 35)},
		{"1Password token", "", "ops_eyJ" + made(alnum, 300)},
		{"Doppler token", "", "dp.st.dev." + made(alnum, 43)},
		{"JSON web token", "", "eyJ" + made(alnum, 17) + ".eyJ" + made(alnum, 40) + "." + made(alnum, 43)},
		{"private key", "client-key-data: ", base64.StdEncoding.EncodeToString([]byte(pem))},
	}
	tested := make(map[string]bool)
	for _, c := range samples {
		tested[c.kind] = true
		for _, around := range [][2]string{
			{"", ""}, {`x := "`, `"`}, {"+", "\r\n"}, {"https://u:", "@host"}, {`"a\n`, `\n"`}, {"Bearer%20", "&"}, {"é", "é"},
			{"\x1b[1;31m", "\x1b[0m"}, {`\033[38;5;208m`, `\033[0m`}, {`\u001b[K`, ""}, {`a\u003d`, ""},
		} {
			before := "one\n" + around[0] + c.lead
			got, hits := new(Masker).Mask(before + c.value + around[1])
			if want := before + "[masked " + c.kind + " #1]" + around[1]; got != want || len(hits) != 1 || hits[0].Line != 2 {
				t.Errorf("got %q, %v; want %q", got, hits, want)
			}
		}
	}
	for _, token := range tokens() {
		if !tested[token.kind] {
			t.Errorf("no sample is a %s", token.kind)
		}
	}
}

func TestOrdinaryCodeIsLeftAlone(t *testing.T) {
	t.Parallel()
	for _, s := range []string{
		`password = "hunter2"`,
		"ghp_" + strings.Repeat("x", 36),
		"task-" + made(alnum, 48),
		"npm_config_registry hf_hub_download sk-learn AKIA",
		"aws_secret_access_key = os.environ['AWS_SECRET_ACCESS_KEY']",
		"@@ -1,3 +1,4 @@ def hf_hub_download_with_retries",
		`if strings.HasPrefix(s, "` + marker("BEGIN", "") + `") {`,
		`wrap("` + marker("BEGIN", "") + `", theBodyOfTheKeyWithoutAnyLineBreaks, "` + marker("END", "") + `")`,
		marker("BEGIN", "") + "\n" + strings.Repeat("=", 40) + "\nA heading",
		marker("BEGIN", "") + "\n...\n" + marker("END", ""),
		"-----BEGIN CERTIFICATE-----\n" + strings.Join(keyLines(1, 300), "\n") + "\n-----END CERTIFICATE-----",
		"-----BEGIN PUBLIC KEY-----\n" + strings.Join(keyLines(1, 300), "\n") + "\n-----END PUBLIC KEY-----",
	} {
		if got := Scrub(s); got != s {
			t.Errorf("%q became %q", s, got)
		}
	}
}

func TestLabelsTellSecretsApart(t *testing.T) {
	t.Parallel()
	a, b := "ghp_"+made(alnum, 36), "ghp_"+made(alnum, 37)
	var m Masker
	first, _ := m.Mask(a + " " + b)
	second, _ := m.Mask(b)
	if first != "[masked GitHub token #1] [masked GitHub token #2]" || second != "[masked GitHub token #2]" {
		t.Errorf("got %q and %q", first, second)
	}
	if got, _ := (*Masker)(nil).Mask(a); got != a {
		t.Errorf("a nil masker gave %q", got)
	}
}

func TestTokenThatAHunkHeaderCutsShort(t *testing.T) {
	t.Parallel()
	const opening = "--- a\n@@ -5,3 +5,4 @@ "
	line := "func connect(host string, port int, retries int, token = \"ghp_" + made(alnum, 36)
	want := opening + line[:strings.Index(line, "ghp_")] + "[masked GitHub token #1]\n x\n"
	if got := Scrub(opening + line[:80] + "\n x\n"); got != want {
		t.Errorf("got %q", got)
	}
}

func BenchmarkMask(b *testing.B) {
	code := strings.Repeat("\tif err := task.Run(ctx, skip); err != nil { // --- ask-again\n", 1<<14)
	b.SetBytes(int64(len(code)))
	for b.Loop() {
		Scrub(code)
	}
}

// hostile holds texts that would make a careless rule read the same bytes again and again.
var hostile = []string{
	"eyJ-", ".eyJ", "eyJaaaaaaaaaa.", "sk-", "ghp_", "xoxb-1", "AQ.", "key=", "key:", `key="`, "token-", "password ", "://a:", "://", "@tcp(",
	"-u a:", "keys=", "password=a&", "token=a.", "@@ -[-key=-]{+",
	marker("END", ""), marker("BEGIN", "") + "Version: ", "\n" + marker("END", ""), "\\[aAKIA",
}

// The speed must be the same at both sizes.
func BenchmarkMaskHostile(b *testing.B) {
	for _, piece := range hostile {
		for _, size := range []int{100_000, 1_000_000} {
			s := strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprintf("%q/%d", piece, size), func(b *testing.B) {
				b.SetBytes(int64(len(s)))
				for b.Loop() {
					Scrub(s)
				}
			})
		}
	}
}
