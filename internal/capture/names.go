package capture

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// lockFiles are written by a package manager, and hold versions and digests.
// Those that hold build commands, such as opam's, are not among them.
var lockFiles = strings.Fields(`
	package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml shrinkwrap.yaml bun.lock bun.lockb deno.lock
	Pipfile.lock poetry.lock pdm.lock uv.lock pixi.lock pylock.toml conda-lock.yml requirements.lock requirements-dev.lock
	go.sum go.work.sum Gopkg.lock glide.lock Cargo.lock conan.lock vcpkg-lock.json spack.lock nimble.lock dub.selections.json
	Gemfile.lock gems.locked Berksfile.lock Policyfile.lock.json Puppetfile.lock shard.lock composer.lock symfony.lock cpanfile.snapshot
	gradle.lockfile dependencies.lock maven_install.json MODULE.bazel.lock build.sbt.lock deps-lock.json
	packages.lock.json project.lock.json paket.lock packages-lock.json
	Package.resolved Cartfile.resolved Podfile.lock pubspec.lock mix.lock rebar.lock
	stack.yaml.lock cabal.project.freeze spago.lock lake-manifest.json renv.lock Manifest.toml JuliaManifest.toml
	.terraform.lock.hcl Chart.lock helmfile.lock buf.lock jsonnetfile.lock.json
	flake.lock devbox.lock devenv.lock mise.lock Brewfile.lock.json devcontainer-lock.json .devcontainer-lock.json lazy-lock.json
	Move.lock Scarb.lock foundry.lock soldeer.lock`)

// lockFileForms are the names that have a variant's name in them.
var lockFileForms = strings.Fields(`pylock.*.toml *.py.lock *.conda-lock.yml mise.*.lock *.gemfile.lock *-gradle.lockfile
	packages.*.lock.json Manifest-v*.toml`)

func isLockFile(name string) bool {
	return slices.Contains(lockFiles, name) || slices.ContainsFunc(lockFileForms, func(form string) bool {
		matches, _ := path.Match(form, name) // the forms are well made
		return matches
	})
}

// credentialNames are patterns for the names of files that hold credentials.
const credentialNames = `
		*.env .env.* !.env.example !.env.sample !.env.template !.env.dist .envrc .dev.vars
		*.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.keytab *.kdbx *.ovpn
		id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk
		.netrc _netrc .pgpass .my.cnf .mylogin.cnf .htpasswd .git-credentials .vault-token .vault_pass* .sentryclirc
		.npmrc .pypirc .dockercfg auth.json .s3cfg .boto rclone.conf .databrickscfg kubeconfig *.kubeconfig
		*.tfvars *.tfvars.json !example.tfvars !*.example.tfvars *.tfstate *.tfstate.backup .terraformrc terraform.rc credentials.tfrc.json
		credentials.json .credentials.json application_default_credentials.json client_secret*.json
		service-account*.json service_account*.json serviceAccount*.json local.settings.json
		.secrets secrets.json secrets.toml secrets.yaml secrets.yml`

// credentialVariants are patterns, in lower case, for the names that people and
// consoles give to more of them. With an extension, some of these could be code.
const credentialVariants = `
	.env[-_]* id_rsa[-_0-9]* id_dsa[-_0-9]* id_ecdsa[-_0-9]* id_ed25519[-_0-9]* *_id_rsa *_id_ed25519
	!?*.* !*example !*sample !*template !*dist
	credentials.csv *[-_]credentials.csv *accesskeys.csv *firebase-adminsdk*.json .authinfo pgpass.conf`

var (
	exactCredentials = sync.OnceValue(func() patterns { return parsePatterns(strings.Fields(credentialNames)) })
	// ".env.*" is not widened to other spellings, as it takes in any extension.
	lowerCredentials = sync.OnceValue(func() patterns {
		return parsePatterns(strings.Fields(credentialVariants + strings.ToLower(credentialNames) + " !.env.*"))
	})
	backupSuffixes = strings.Fields("~ .bak .backup .old .orig .save")
)

// credentialPaths are the files that only their directory gives away.
var credentialPaths = strings.Fields(`.aws/credentials .azure/accessTokens.json .cargo/credentials .cargo/credentials.toml
	.docker/config.json .gem/credentials .kube/config .m2/settings.xml gh/hosts.yml gcloud/credentials.db huggingface/token`)

// isCredentialFile goes by the file's own name, so that a directory such as a
// virtual environment called .env hides nothing.
func isCredentialFile(file string) bool {
	return hasCredentialName(file) || hasVariantName(file)
}

func hasCredentialName(file string) bool {
	name := path.Base(file)
	withDir := path.Base(path.Dir(file)) + "/" + name
	return slices.Contains(credentialPaths, withDir) || exactCredentials().match(name)
}

// hasVariantName reports whether a file is named as a credential file's variant or
// backup, in any letter case.
func hasVariantName(file string) bool {
	original := file
	for _, suffix := range backupSuffixes {
		original = strings.TrimSuffix(original, suffix)
	}
	return original != file && hasCredentialName(original) || lowerCredentials().match(strings.ToLower(path.Base(original)))
}
