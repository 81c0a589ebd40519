package op

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/model"
)

// locks has the annotations of each lock, by the key of the mapping that they are in.
func (v *values) locks() map[string]map[string]string {
	names := slices.Concat(model.Spellings(model.SettingLocked), model.Spellings(model.SettingLockedUser), model.Spellings(model.SettingLockedMsg))
	locks := map[string]map[string]string{}
	for _, f := range v.order {
		if name, _ := f.step.Key(); slices.Contains(names, name) {
			if locks[f.parent.key] == nil {
				locks[f.parent.key] = map[string]string{}
			}
			locks[f.parent.key][name] = f.text
		}
	}
	return locks
}

// newerLock returns the line of a lock that has replaced one that the change set or lifted, or 0. Its user and message are part of a lock.
func newerLock(before, after, now *values) (line int) {
	was, done := before.locks(), after.locks()
	for key, is := range now.locks() {
		if !maps.Equal(was[key], done[key]) && !maps.Equal(is, done[key]) && !maps.Equal(is, was[key]) {
			line = max(line, now.branches[key].node.Line)
		}
	}
	return line
}

// renamedSince returns the line of an item or key that may be one that the change added, or added to, under a newer name, or 0.
func renamedSince(before, after, now *values) int {
	newer := map[string][]*field{}
	for _, f := range now.order {
		if top := after.outermostMissing(f); top != nil && !before.has(top) {
			if siblings := newer[top.parent.key]; len(siblings) == 0 || siblings[len(siblings)-1] != top {
				newer[top.parent.key] = append(siblings, top)
			}
		}
	}
	for _, added := range after.order {
		gone := now.outermostMissing(added)
		if gone == nil || before.has(added) {
			continue
		}
		// Two switches that are both on are not one switch.
		isSwitch := gone == added && (added.node.Value == "true" || added.node.Value == "false")
		for _, other := range newer[gone.parent.key] {
			if gone.parent.node.Kind == yaml.SequenceNode || !isSwitch && added.equals(now.leaves[other.key+strings.TrimPrefix(added.key, gone.key)]) {
				return other.node.Line
			}
		}
	}
	return 0
}

// outermostMissing returns the field, or the last of its parents, that the document lacks. It is nil if it has the field.
func (v *values) outermostMissing(f *field) (missing *field) {
	for ; f.parent != nil && !v.has(f); f = f.parent {
		missing = f
	}
	return missing
}
