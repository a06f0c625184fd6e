package agy

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
)

// environment returns agy's variables: nothing that leads back to the
// repository, no key for another reviewer or a forge, no self-update,
// and the isolated home if one is asked for.
func environment(isolated bool) ([]string, error) {
	dropped := []string{"GIT_", "OLDPWD=", "AGY_REVIEW_API_KEY=", "ANTHROPIC_API_KEY=", "OPENROUTER_API_KEY=",
		"GITHUB_TOKEN=", "GH_TOKEN=", "GH_ENTERPRISE_TOKEN=", "GITLAB_TOKEN="}
	if isolated {
		dropped = append(dropped, "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "XDG_STATE_HOME=", "XDG_CACHE_HOME=")
	}
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return slices.ContainsFunc(dropped, func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(v), prefix) })
	})
	env = append(env, "AGY_CLI_DISABLE_AUTO_UPDATE=true") // "1" does not work
	if !isolated {
		return env, nil
	}
	home, err := prepareProfile(runtime.GOOS)
	return append(env, "HOME="+home, "USERPROFILE="+home), err
}

func hasAPIKey() bool { return os.Getenv("GEMINI_API_KEY") != "" }

// profileDir keeps the two ways to sign in apart, so neither rewrites the other.
func profileDir() string {
	if hasAPIKey() {
		return filepath.Join(config.UserDir(), "profile-api-key")
	}
	return filepath.Join(config.UserDir(), "profile")
}

func prepareProfile(goos string) (string, error) {
	home := profileDir()
	switch {
	case config.UserDir() == "":
		return "", fault.New(fault.Usage, "--isolated has nowhere to keep its profile").Try("set HOME or XDG_CONFIG_HOME")
	case !hasAPIKey() && goos == "darwin":
		return "", fault.New(fault.Usage, "on macOS, --isolated needs an API key, because agy keeps its sign-in in the keychain").
			Try("set GEMINI_API_KEY, or drop --isolated")
	case !hasAPIKey():
		return home, os.MkdirAll(home, 0o700)
	}
	// The key alone changes nothing: the provider must be chosen too.
	return home, store.WriteFile(filepath.Join(home, ".gemini", "antigravity-cli", "settings.json"), []byte(`{"modelProvider":"gemini"}`+"\n"))
}

// UsesAPIKey reports whether the profile is set up to use GEMINI_API_KEY.
func (d *Driver) UsesAPIKey() bool { return d.settings.Isolated && hasAPIKey() }

// SignIn says how to sign in to the profile that the driver uses.
func (d *Driver) SignIn() string {
	switch {
	case d.UsesAPIKey():
		return "check GEMINI_API_KEY"
	case d.settings.Isolated && runtime.GOOS == "windows":
		return "sign in once, in PowerShell: $env:USERPROFILE='" + profileDir() + "'; & '" + d.Path + "'"
	case d.settings.Isolated:
		return "sign in once with: HOME=" + text.Shell(profileDir()) + " " + text.Shell(d.Path)
	case hasAPIKey():
		return "run agy once to sign in, or add --isolated to use GEMINI_API_KEY"
	}
	return "run agy once to sign in"
}
