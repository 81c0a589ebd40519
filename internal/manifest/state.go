package manifest

import (
	"fmt"
	"slices"
	"strings"
)

// Flux v1's annotation prefixes, in the order in which it reuses them.
const (
	prefixFlux   = "fluxcd.io/"
	prefixWeave  = "flux.weave.works/"
	prefixFilter = "filter.fluxcd.io/"
)

// The settings, as they are named after a prefix.
const (
	settingAutomated  = "automated"
	settingLocked     = "locked"
	settingLockedUser = "locked_user"
	settingLockedMsg  = "locked_msg"
	settingIgnore     = "ignore"
	settingTag        = "tag."
)

func isFluxKey(key string) bool {
	return strings.HasPrefix(key, prefixFlux) || strings.HasPrefix(key, prefixWeave) || strings.HasPrefix(key, prefixFilter)
}

type annotation struct {
	Annotation
	// bare values are unquoted booleans or numbers.
	bare bool
	// repeated is set in an annotationSet for a duplicate key.
	repeated bool
}

// isTrue follows Flux: the exact string, or any bare YAML 1.1 spelling.
func (a annotation) isTrue() bool {
	return a.Value == "true" || a.bare && slices.Contains([]string{"true", "yes", "on", "y"}, strings.ToLower(a.Value))
}

func (a annotation) isFalse() bool {
	return a.Value == "false" || a.bare && slices.Contains([]string{"false", "no", "off", "n"}, strings.ToLower(a.Value))
}

// annotations are a resource's annotations, in the file's order.
type annotations []annotation

// annotationSet finds annotations by key.
type annotationSet map[string]annotation

func (list annotations) set() annotationSet {
	set := make(annotationSet, len(list))
	for _, a := range list {
		// Of duplicate keys, one that locks must win.
		earlier, repeated := set[a.Key]
		if earlier.isTrue() {
			a = earlier
		}
		a.repeated = repeated
		set[a.Key] = a
	}
	return set
}

// spellings lists the keys that a setting may have, the preferred one first.
func spellings(setting string) []string {
	keys := []string{prefixFlux + setting, prefixWeave + setting}
	if container, ok := strings.CutPrefix(setting, settingTag); ok {
		keys = append(keys, prefixFilter+container)
	}
	return keys
}

// all returns each spelling of a setting that is present.
func (set annotationSet) all(setting string) []annotation {
	var found []annotation
	if len(set) == 0 {
		return nil
	}
	for _, key := range spellings(setting) {
		if a, ok := set[key]; ok {
			found = append(found, a)
		}
	}
	return found
}

func (set annotationSet) first(setting string) annotation {
	if found := set.all(setting); len(found) > 0 {
		return found[0]
	}
	return annotation{}
}

// locked is true if any spelling says so, since Flux picks one at random.
func (set annotationSet) locked() bool {
	return slices.ContainsFunc(set.all(settingLocked), annotation.isTrue)
}

// disagreement describes spellings of a setting that differ, if there are any.
func (set annotationSet) disagreement(setting string) (string, bool) {
	found := set.all(setting)
	for _, other := range found {
		if a := found[0]; a.Value != other.Value && (!a.isTrue() || !other.isTrue()) {
			return fmt.Sprintf("%s is %q but %s is %q; Flux v1 picks one at random.", a.Key, a.Value, other.Key, other.Value), true
		}
	}
	return "", false
}

func (set annotationSet) filter(s *site) string {
	if len(set) == 0 {
		return ""
	}
	if own := set.all(filterSetting(s.name)); len(own) > 0 {
		return own[0].Value
	}
	return set.first(settingTag + s.declaredName).Value
}

// lockSentence says who locked a workload and why.
func lockSentence(id, user, reason string) string {
	text := id + " is locked"
	if user != "" {
		text += " by " + user
	}
	if reason != "" {
		text += fmt.Sprintf(" (%s)", oneLine(reason))
	}
	return text
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
