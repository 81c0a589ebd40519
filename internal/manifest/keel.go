package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Keel is what a workload's keel.sh annotations and labels ask for.
type Keel struct {
	// Policy is all, major, minor, patch, force, "glob:PATTERN" or
	// "regexp:PATTERN", unless there is a Problem.
	Policy                                    string
	MatchTag, MatchPreRelease, InitContainers bool
	// Monitor, if not nil, picks the containers by name.
	Monitor *regexp.Regexp
	// Approvals is set when Keel would wait for votes.
	Approvals bool
	// Problem says why the policy updates nothing.
	Problem string
}

// Covers reports whether Keel would update a container.
func (k *Keel) Covers(c Container) bool {
	return (!c.Init || k.InitContainers) && (k.Monitor == nil || k.Monitor.MatchString(c.Name))
}

func (k *Keel) works() bool { return k != nil && k.Problem == "" }

// scanKeel returns nil for an object with no policy, or with the policy "never".
func scanKeel(metadata *cursor) *Keel {
	setting := func(keys ...string) string {
		for _, block := range []string{"annotations", "labels"} {
			for _, key := range keys {
				if value := metadata.text(block, key); value != "" {
					return value
				}
			}
		}
		return ""
	}
	policy := setting("keel.sh/policy", "keel.observer/policy")
	if policy == "" || policy == "never" {
		return nil
	}
	votes, err := strconv.Atoi(cmp.Or(setting("keel.sh/approvals"), "0"))
	k := &Keel{
		Policy:          policy,
		MatchTag:        setting("keel.sh/matchTag", "keel.sh/match-tag") == "true",
		MatchPreRelease: setting("keel.sh/matchPreRelease") != "false",
		InitContainers:  setting("keel.sh/initContainers") == "true",
		Approvals:       votes > 0 || err != nil,
	}
	if names := setting("keel.sh/monitorContainers"); names != "" {
		if k.Monitor, err = regexp.Compile(names); err != nil {
			k.Problem = fmt.Sprintf("keel.sh/monitorContainers is not valid: %v", err)
		}
	}
	if !keelUpdates(policy) {
		k.Problem = fmt.Sprintf("keel.sh/policy is %q, which is none of all, major, minor, patch, force, never, glob: and regexp:", policy)
	} else if _, err := ParseFilter(policy); err != nil {
		k.Problem = fmt.Sprintf("keel.sh/policy: %v", err)
	}
	return k
}

func keelUpdates(policy string) bool {
	return slices.Contains([]string{"all", "major", "minor", "patch", "force"}, policy) ||
		strings.HasPrefix(policy, "glob:") || strings.HasPrefix(policy, "regexp:")
}
