package gitrepo

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// Origin is where a repository is known to be. Its addresses have no credentials.
type Origin struct {
	URLs                  []string
	Branch, DefaultBranch string
}

// Origin is the repository's location and branch, and the remotes of one that is on this machine.
func (r *Repository) Origin() (origin Origin) {
	if r.IsCheckout() {
		origin = ReadOrigin(r.Location())
	} else if r.location.endpoint.Protocol == "file" {
		origin = originIn(r.Location())
	}
	origin.URLs, origin.Branch = append(origin.URLs, r.Location()), r.branch
	return origin
}

// ReadOrigin gives what a checkout tells, and nothing for a folder that is none. It reads
// git's files, since every command comes this way and starting git would double a small one's time.
func ReadOrigin(root string) Origin {
	gitDir := filepath.Join(root, ".git")
	if linked := textAfter(gitDir, "gitdir:"); linked != "" {
		gitDir = pathFrom(root, linked)
	}
	return originIn(gitDir)
}

func originIn(gitDir string) Origin {
	common := pathFrom(gitDir, textAfter(filepath.Join(gitDir, "commondir"), ""))
	settings := config.New()
	readConfig(settings, filepath.Join(common, "config"), 0)
	origin := Origin{Branch: textAfter(filepath.Join(gitDir, "HEAD"), "ref: "+branchPrefix)}
	// A repository that keeps its references in a reftable has this in HEAD's place.
	if origin.Branch == ".invalid" {
		origin.Branch = ""
	}
	remotes := settings.Section("remote").Subsections
	if len(remotes) == 0 {
		return origin
	}
	for _, file := range userConfigFiles() {
		readConfig(settings, file, 0)
	}
	for _, remote := range remotes {
		for _, address := range slices.Concat(remote.OptionAll("url"), remote.OptionAll("pushurl")) {
			origin.URLs = append(origin.URLs, Redact(address), Redact(rewritten(settings, address)))
		}
		if remote.Name == "origin" || origin.DefaultBranch == "" {
			prefix := "refs/remotes/" + remote.Name + "/"
			origin.DefaultBranch = cmp.Or(textAfter(filepath.Join(common, prefix, "HEAD"), "ref: "+prefix), origin.DefaultBranch)
		}
	}
	origin.URLs = slices.Compact(origin.URLs)
	return origin
}

// rewritten applies the longest insteadOf that matches.
func rewritten(settings *config.Config, address string) string {
	result, longest := address, 0
	for _, base := range settings.Section("url").Subsections {
		for _, alias := range base.OptionAll("insteadOf") {
			if rest, matches := strings.CutPrefix(address, alias); matches && len(alias) > longest {
				result, longest = base.Name+rest, len(alias)
			}
		}
	}
	return result
}

func userConfigFiles() []string {
	if file, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		return []string{file}
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	return []string{filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"), filepath.Join(home, ".gitconfig")}
}

// readConfig adds a file and those that it includes, as far as they parse.
func readConfig(settings *config.Config, file string, depth int) {
	const deepest = 3
	text, err := os.ReadFile(file)
	if err != nil || depth > deepest {
		return
	}
	before := len(settings.Section("include").OptionAll("path"))
	_ = config.NewDecoder(strings.NewReader(strings.TrimPrefix(string(text), "\uFEFF"))).Decode(settings)
	for _, included := range settings.Section("include").OptionAll("path")[before:] {
		if rest, inHome := strings.CutPrefix(included, "~/"); inHome {
			home, _ := os.UserHomeDir()
			included = filepath.Join(home, rest)
		}
		readConfig(settings, pathFrom(filepath.Dir(file), included), depth+1)
	}
}

// textAfter is empty for a file that cannot be read or starts otherwise.
func textAfter(file, prefix string) string {
	text, _ := os.ReadFile(file)
	if rest, found := strings.CutPrefix(string(text), prefix); found {
		return strings.TrimSpace(rest)
	}
	return ""
}

func pathFrom(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
