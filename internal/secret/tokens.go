package secret

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agy-review/agy-review/internal/text"
)

// A token is a kind of secret that starts with a fixed prefix.
type token struct {
	kind, prefix string
	rest         func() *regexp.Regexp // what follows the prefix; a group, if any, is the secret
}

func kind(name, rest string, prefixes ...string) []token {
	pattern := text.Pattern("^(?:" + rest + ")")
	all := make([]token, len(prefixes))
	for i, p := range prefixes {
		all[i] = token{kind: name, prefix: p, rest: pattern}
	}
	return all
}

// tokens lists the known kinds. A pattern may fail only within a fixed distance,
// or on a run that cannot hold its own prefix.
var tokens = sync.OnceValue(func() []token {
	return slices.Concat(
		// Models and their tools
		kind("Anthropic key", `[\w-]{32,}`, "sk-ant-"),
		kind("OpenAI key", `(?:proj|svcacct|admin|or-v1|None)-[\w-]{32,}|[A-Za-z0-9]{32,}`, "sk-"),
		kind("Google API key", `[\w-]{35,}`, "AIza"),
		kind("Google API key", `[\w-]{30,}(?:\.[\w-]{8,})*`, "AQ."),
		kind("Bedrock key", `[A-Za-z0-9+/]{100,}=*`, "ABSK", "bedrock-api-key-"),
		kind("Cerebras key", `[a-z0-9]{40,}`, "csk-"),
		kind("Groq key", `[A-Za-z0-9]{40,}`, "gsk_"),
		kind("Hugging Face token", `[A-Za-z0-9]{34}\b`, "hf_"),
		kind("LangSmith key", `[a-f0-9]{32}_[a-f0-9]{10}`, "lsv2_pt_", "lsv2_sk_"),
		kind("NVIDIA key", `[\w-]{60,}`, "nvapi-"),
		kind("Perplexity key", `[A-Za-z0-9]{40,}`, "pplx-"),
		kind("Pinecone key", `\w{50,}`, "pcsk_"),
		kind("Replicate token", `[A-Za-z0-9]{37}\b`, "r8_"),
		kind("Tavily key", `(?:dev-|prod-)?[A-Za-z0-9]{32,}`, "tvly-"),
		kind("Together key", `[\w-]{40,}`, "tgp_v1_"),
		kind("xAI key", `[A-Za-z0-9]{60,}`, "xai-"),

		// Clouds and databases
		kind("AWS access key", `[A-Z0-9]{16}\b`, "AKIA", "ASIA"),
		kind("Alibaba access key", `[A-Za-z0-9]{20}\b`, "LTAI"),
		kind("Azure storage key", `([A-Za-z0-9/+]{86}==)`, "AccountKey="),
		kind("Databricks token", `[a-f0-9]{32}(?:-\d)?\b`, "dapi"),
		kind("DigitalOcean token", `[a-f0-9]{64}`, "dop_v1_", "doo_v1_", "dor_v1_"),
		kind("Fly.io token", `[\w+/-]{100,}=*`, "fm2_", "fm1r_", "fm1a_"),
		kind("Google OAuth secret", `[\w-]{28,}`, "GOCSPX-"),
		kind("Google OAuth token", `[\w.-]{50,}`, "ya29."),
		kind("Heroku key", `[\w-]{36,}`, "HRKU-"),
		kind("Netlify token", `[A-Za-z0-9]{36,}`, "nfp_"),
		kind("PlanetScale token", `[\w.-]{32,}`, "pscale_tkn_", "pscale_pw_", "pscale_oauth_"),
		kind("Pulumi token", `[a-f0-9]{40}`, "pul-"),
		kind("Supabase key", `[a-f0-9]{40}`, "sbp_"),
		kind("Supabase key", `[\w-]{30,}`, "sb_secret_"),
		kind("Tailscale key", `(?:[a-z]{3,8}-)?[A-Za-z0-9]{6,20}-[A-Za-z0-9]{20,}`, "tskey-"),
		kind("Terraform token", `[\w-]{60,}`, "atlasv1."),
		kind("Vercel token", `[A-Za-z0-9]{50,}`, "vcp_", "vck_", "vci_", "vca_", "vcr_"),

		// Code hosts and registries
		kind("Atlassian token", `[\w=-]{100,}`, "ATATT3", "ATCTT3"),
		kind("Buildkite token", `[a-f0-9]{40}`, "bkua_"),
		kind("CircleCI token", `\w{60,}`, "CCIPAT_", "CCIPRJ_"),
		kind("Docker token", `[\w-]{27,}`, "dckr_pat_", "dckr_oat_"),
		kind("GitHub token", `[A-Za-z0-9]{36,}`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
		kind("GitHub token", `\w{60,}`, "github_pat_"),
		kind("GitLab token", `[\w-]{20,}(?:\.[\w-]+)*`,
			"glpat-", "glrt-", "gldt-", "glptt-", "glcbt-", "gloas-", "glft-", "glimt-", "glagent-", "glsoat-"),
		kind("npm token", `[A-Za-z0-9]{36}\b`, "npm_"),
		kind("PyPI token", `[\w-]{50,}`, "pypi-AgE"),
		kind("RubyGems key", `[a-f0-9]{48}`, "rubygems_"),
		kind("Sonar token", `[a-f0-9]{40}`, "squ_", "sqp_", "sqa_"),

		// Services
		kind("Brevo key", `[a-f0-9]{64}-[A-Za-z0-9]{16}`, "xkeysib-"),
		kind("Discord webhook", `\d{17,20}/([\w-]{60,})`, "discord.com/api/webhooks/", "discordapp.com/api/webhooks/"),
		kind("Figma token", `[\w-]{40,}`, "figd_"),
		kind("Grafana token", `\w{32,}[\w+/]*=*`, "glsa_", "glc_"),
		kind("Linear key", `[A-Za-z0-9]{40}`, "lin_api_"),
		kind("New Relic key", `[A-Z0-9]{27}`, "NRAK-"),
		kind("Notion token", `[A-Za-z0-9]{46}`, "ntn_"),
		kind("Postman key", `[a-f0-9]{24}-[a-f0-9]{34}`, "PMAK-"),
		kind("SendGrid key", `[\w-]{22}\.[\w-]{43}`, "SG."),
		kind("Sentry token", `[\w+/=]{60,}`, "sntrys_", "sntryu_"),
		kind("Shopify token", `[a-fA-F0-9]{32}`, "shpat_", "shpss_", "shpca_", "shppa_"),
		kind("Slack token", `\d+-[A-Za-z0-9-]{18,}`, "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-"),
		kind("Slack token", `[\w%+/]{40,}=*`, "xoxd-"),
		kind("Slack webhook", `(T\w+/B\w+/\w{20,})`, "hooks.slack.com/services/"),
		kind("Square token", `[\w-]{22,}`, "sq0atp-", "sq0csp-"),
		kind("Stripe key", `[A-Za-z0-9]{20,}`, "sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"),
		kind("Telegram token", `\d{8,10}:([\w-]{35})`, "api.telegram.org/bot"),

		// Keys and their stores
		kind("1Password token", `[\w+/-]{200,}=*`, "ops_eyJ"),
		kind("age key", `[A-Z0-9]{58}`, "AGE-SECRET-KEY-1"),
		kind("Doppler token", `(?:[a-z0-9_-]{2,35}\.)?[A-Za-z0-9]{40,}`, "dp.pt.", "dp.st.", "dp.sa.", "dp.ct."),
		kind("private key", `[A-Za-z0-9+/]{60,}=*`, encodedMarkers("", "RSA ", "EC ", "OPENSSH ")...),
		kind("Vault token", `[\w-]{80,}`, "hvs.", "hvb."),
	)
})

// tokensByInitial holds the tokens under the first byte of their prefix.
var tokensByInitial = sync.OnceValue(func() *[256][]token {
	var table [256][]token
	for _, t := range tokens() {
		table[t.prefix[0]] = append(table[t.prefix[0]], t)
	}
	return &table
})

// encodedMarkers returns how each kind of PEM key starts once the whole file is
// in base64, as in a kubeconfig.
func encodedMarkers(kinds ...string) (prefixes []string) {
	for _, k := range kinds {
		marker := keyBegin + " " + k + "PRIVATE KEY-----"
		prefixes = append(prefixes, base64.StdEncoding.EncodeToString([]byte(marker[:len(marker)/3*3])))
	}
	return prefixes
}

// providerToken returns the token whose prefix stands at s[i:].
func providerToken(s string, i int) []find {
	for _, t := range tokensByInitial()[s[i]] {
		if !strings.HasPrefix(s[i:], t.prefix) || !startsWord(s, i) {
			continue
		}
		if at, ok := t.match(s, i); ok {
			return findOne(t.kind, at)
		}
	}
	return nil
}

// match returns the secret of a token whose prefix stands at s[i:].
func (t token) match(s string, i int) (span, bool) {
	start := i + len(t.prefix)
	m := t.rest().FindStringSubmatchIndex(s[start:])
	if m == nil {
		return cutShort(s, i, start)
	}
	if len(m) > 2 {
		return span{start + m[2], start + m[3]}, true
	}
	// "ghp_xxxx…" is a placeholder.
	return span{i, start + m[1]}, strings.Trim(s[start:start+m[1]], "xX0.-_") != ""
}

// separator matches what ends in a letter or a digit and yet parts two words:
// an escape such as \n, \x20 or %20, or a terminal's colour code.
var separator = text.Pattern(`(?:\\.|\\x[[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|%..|\[[\d;]*[mK]|\x1b\(B)$`)

// startsWord reports whether a word starts at s[i]. In the middle of one, a
// prefix is chance.
func startsWord(s string, i int) bool {
	const longestColourCode = 48
	if i == 0 || !alphanumeric(s[i-1]) {
		return true
	}
	before := s[max(i-longestColourCode, 0):i]
	return strings.ContainsAny(before, "\\%[\x1b") && separator().MatchString(before)
}

// webTokenJoint stands between the header of a JSON web token and its claims.
// The search starts from it, as any number of headers could start in one word.
const webTokenJoint = ".eyJ"

var webTokenRest = text.Pattern(`^\.eyJ[\w-]{10,}\.[\w-]{20,}`)

// cutWebToken returns the header of a JSON web token that [cutShort] ends.
func cutWebToken(s string, i int) []find {
	if !strings.HasPrefix(s[i:], "eyJ") {
		return nil
	}
	at, ok := cutShort(s, i, i+len("eyJ"))
	if !ok || !startsWord(s, i) {
		return nil
	}
	return findOne("JSON web token", at)
}

// webToken returns the JSON web token whose header ends at s[joint].
func webToken(s string, joint, floor int) []find {
	const shortestHeader = 13
	if !strings.HasPrefix(s[joint:], webTokenJoint) {
		return cutWebToken(s, joint)
	}
	start := joint
	for start > floor && wordByte(s[start-1]) {
		start--
	}
	for ; start+shortestHeader <= joint; start++ {
		if !strings.HasPrefix(s[start:], "eyJ") || !startsWord(s, start) {
			continue
		}
		if rest := webTokenRest().FindString(s[joint:]); rest != "" {
			return findOne("JSON web token", span{start, joint + len(rest)})
		}
		break
	}
	return nil
}

var cutHeader = text.Pattern(`^@@ -[\d,]+ \+[\d,]+ @@ .{80}$`)

// cutShort returns the start of a token that ends a hunk header of a given diff,
// where git has cut the enclosing line to 80 bytes.
func cutShort(s string, prefix, rest int) (span, bool) {
	const reach, least = 128, 8
	from := lineStart(s, prefix, reach)
	if s[from] != '@' {
		return span{}, false
	}
	to := rest
	for to < min(len(s), rest+reach) && (wordByte(s[to]) || s[to] == '.') {
		to++
	}
	endsLine := to == len(s) || s[to] == '\n'
	return span{prefix, to}, endsLine && to-rest >= least && cutHeader().MatchString(s[from:to])
}
