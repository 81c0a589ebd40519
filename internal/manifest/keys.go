package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MinimumAgeKey is the annotation that makes automation wait until a tag has
// been known for some time. [ParseAge] reads its value.
const MinimumAgeKey = prefixIntact + "minimum-age"

const (
	prefixIntact        = "intact/"
	settingManual       = "manual."
	settingFollowDigest = "follow-digest."
)

// FilterKey is the annotation that holds a container's tag filter. In an
// annotate operation it stands for every spelling of the filter.
func FilterKey(container string) string { return prefixFlux + filterSetting(container) }

// ManualKey is the annotation that, set to "true", keeps automation off one container.
func ManualKey(container string) string {
	return prefixIntact + containerSetting(settingManual, container)
}

// FollowDigestKey is the annotation that, set to "true", makes automation pin
// a container's tag by digest and follow it when it is pushed again.
func FollowDigestKey(container string) string {
	return prefixIntact + containerSetting(settingFollowDigest, container)
}

func filterSetting(container string) string { return containerSetting(settingTag, container) }

var notInKey = regexp.MustCompile(`[^A-Za-z0-9_.-]`)

// containerSetting names a setting of one container. Some container names, such
// as a kustomization's "ghcr.io/shop/web", cannot be part of a key as they are.
func containerSetting(setting, container string) string {
	if validName(setting + container) {
		return setting + container
	}
	name := strings.TrimRight(notInKey.ReplaceAllString(container, "_"), "_.-")
	return setting + name[max(0, len(name)-(maxNameLength-len(setting))):]
}

// containerKey turns a key that ends in the very name of one of r's containers
// into the key that is written for it. Other keys stay as they are.
func (r *resource) containerKey(key string) string {
	for _, stem := range []string{prefixFlux + settingTag, prefixIntact + settingManual, prefixIntact + settingFollowDigest} {
		prefix, setting, _ := strings.Cut(stem, "/")
		container, ok := strings.CutPrefix(key, stem)
		if ok && !validName(setting+container) && slices.ContainsFunc(r.sites, func(s *site) bool { return s.name == container }) {
			return prefix + "/" + containerSetting(setting, container)
		}
	}
	return key
}

func isSwitchKey(key string) bool {
	return strings.HasPrefix(key, prefixIntact+settingManual) || strings.HasPrefix(key, prefixIntact+settingFollowDigest)
}

// checkIntactValue judges the value of one of Intact's own annotations.
func checkIntactValue(a annotation) error {
	if isSwitchKey(a.Key) && !a.isTrue() && !a.isFalse() {
		return invalid(`%s must be "true" or "false", not %q`, a.Key, a.Value)
	}
	if a.Key == MinimumAgeKey {
		if _, err := ParseAge(a.Value); err != nil {
			return invalid("%s: %v", a.Key, err)
		}
	}
	return nil
}

// readSwitches fills in what Intact's own annotations say about the workload's containers.
func (w *Workload) readSwitches(state annotations, set annotationSet) {
	if !slices.ContainsFunc(state, func(a annotation) bool { return strings.HasPrefix(a.Key, prefixIntact) }) {
		return
	}
	w.MinimumAge = set[MinimumAgeKey].Value
	used := map[string]bool{}
	for i := range w.Containers {
		c := &w.Containers[i]
		manual, follow := set[ManualKey(c.Name)], set[FollowDigestKey(c.Name)]
		used[manual.Key], used[follow.Key] = true, true
		c.Manual, c.FollowDigest = manual.isTrue(), follow.isTrue()
		if err := cmp.Or(checkIntactValue(manual), checkIntactValue(follow), checkIntactValue(set[MinimumAgeKey])); err != nil {
			c.Misconfigured = err.Error()
		}
	}
	for _, a := range state {
		if err := checkIntactValue(a); err != nil {
			w.Notes = append(w.Notes, err.Error()+".")
		} else if isSwitchKey(a.Key) && !used[a.Key] {
			w.Notes = append(w.Notes, fmt.Sprintf("%s names no container of this workload, so it has no effect.", a.Key))
		}
	}
}

var agePattern = regexp.MustCompile(`^(?:(\d{1,4})d)?(?:(\d{1,6})h)?(?:(\d{1,6})m)?(?:(\d{1,6})s)?$`)

// ParseAge reads a minimum age: whole days, hours, minutes and seconds in that
// order, such as "3d", "90m" or "1d12h", or "0". A day is 24 hours.
func ParseAge(text string) (time.Duration, error) {
	if text == "0" {
		return 0, nil
	}
	counts := agePattern.FindStringSubmatch(text)
	if text == "" || counts == nil {
		return 0, invalid("%q is not an age: write it as 45m, 2h, 3d or 1d12h", text)
	}
	var age time.Duration
	for i, unit := range []time.Duration{day, time.Hour, time.Minute, time.Second} {
		count, _ := strconv.Atoi(counts[i+1])
		age += time.Duration(count) * unit
	}
	return age, nil
}
