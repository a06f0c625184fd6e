package forge

import (
	"strings"
	"testing"
)

func TestATokenGoesOnlyToItsOwnHost(t *testing.T) {
	t.Parallel()
	const tokens = "GH_TOKEN=hub GITLAB_TOKEN=lab "
	for _, c := range []struct{ remote, env, want string }{
		{"git@github.com:acme/widgets.git", tokens, "https://api.github.com/repos/acme/widgets https://api.github.com/graphql hub"},
		{"https://user:secret@GitHub.com/acme/widgets/", tokens + "GITHUB_TOKEN=first", "https://api.github.com/repos/acme/widgets https://api.github.com/graphql first"},
		{"ssh://git@gitlab.com:22/acme/tools/widgets.git", tokens, "https://gitlab.com/api/v4/projects/acme%2Ftools%2Fwidgets lab"},
		{"/srv/widgets", tokens + "GITHUB_REPOSITORY=a/b GITHUB_API_URL=https://hub.example/api/v3/", "https://hub.example/api/v3/repos/a/b https://hub.example/api/graphql hub"},
		{"git@hub.example:a/b", tokens + "GH_HOST=hub.example GH_ENTERPRISE_TOKEN=own", "https://hub.example/api/v3/repos/a/b https://hub.example/api/graphql own"},
		{"https://lab.example/git/a/b.git", tokens + "GITLAB_HOST=https://lab.example/git/", "https://lab.example/git/api/v4/projects/a%2Fb lab"},
		{"git@lab.example:fork/b", tokens + "CI_API_V4_URL=https://lab.example/api/v4 CI_PROJECT_ID=2 CI_MERGE_REQUEST_PROJECT_ID=1", "https://lab.example/api/v4/projects/1 lab"},

		{"git@hub.example:a/b", tokens + "GH_HOST=hub.example", "there is no token for hub.example"},
		{"git@gitlab.com:a/b", tokens + "GITLAB_HOST=lab.example", "no token is known to be for gitlab.com"},
		{"git@gitlab.com:a/b", "GH_TOKEN=hub", "there is no token for gitlab.com"},
		{"https://github.com.example/a/b", tokens, "no token is known to be for github.com.example"},
		{"https://github.com@other.example/a/b", tokens, "no token is known to be for other.example"},
		{"../widgets", tokens, "the remote is on no forge"},
		{"git@github.com:a/b/../c", tokens, `"a/b/../c" is not a GitHub repository`},
		{"git@lab.example:a/b", tokens + "CI_API_V4_URL=http://lab.example/api/v4", "the token would reach lab.example unencrypted"},
	} {
		env := make(map[string]string)
		for pair := range strings.FieldsSeq(c.env) {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		client, err := Connect(c.remote, func(name string) string { return env[name] })
		var got string
		switch client := client.(type) {
		case gitHub:
			got = client.root + client.path("") + " " + client.graphURL() + " " + client.token
		case gitLab:
			got = client.root + client.path("") + " " + client.token
		default:
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s with %s: got %s, want %s", c.remote, c.env, got, c.want)
		}
	}
}
