package drift

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/intact/intact/internal/secret"
	"github.com/intact/intact/internal/snapshot"
)

// Conceal returns the live objects as they may be stored: without credentials, and without
// what stands where git has a placeholder or a secret. Where values are filled in outside git, an
// object that git does not give keeps only its name, since nothing tells which of its values those are.
func Conceal(ctx context.Context, s *snapshot.Snapshot, live Live) (Live, error) {
	repo, err := readRepository(ctx, s)
	if err != nil {
		return Live{}, err
	}
	claims, _, err := repo.match(ctx, live)
	if err != nil {
		return Live{}, err
	}
	kept, filled, err := repo.conceal(live, claims)
	if err != nil {
		return Live{}, err
	}
	for in, b := range repo.builds {
		// A chart gives more than is compared: hooks, and what it renders only in a cluster.
		filled = filled || repo.variablesOf(in).secret || in.Release != nil || isUnavailable(b)
	}
	for id, object := range kept.objects {
		// A root that does not build may have a placeholder in any of its patches.
		if claims[id] == nil && (filled || repo.unbuiltVersion(id, nil) != nil) {
			kept.objects[id] = nameOnly(object)
		}
	}
	return kept, nil
}

func nameOnly(object *value) *value {
	maps.DeleteFunc(object.fields, func(key string, _ *value) bool { return key != "apiVersion" && key != "kind" && key != "metadata" })
	maps.DeleteFunc(object.at("metadata", "labels").entries(), func(key string, _ *value) bool { return key != regionLabel })
	delete(object.at("metadata").fields, "annotations")
	object.fields[nameOnlyKey] = newString("true")
	return object
}

// conceal works on a copy. filled reports whether any live value has taken a placeholder's place.
func (r *repository) conceal(live Live, claims map[identity][]*desired) (kept Live, filled bool, _ error) {
	kept = Live{objects: map[identity]*value{}, covers: live.covers, concealed: true}
	learned := secret.Sources{Entries: slices.Concat(slices.Collect(maps.Values(live.secrets))...)}
	inGit := map[identity]map[string]bool{}
	for id, object := range live.objects {
		kept.objects[id], inGit[id] = object.clone(), map[string]bool{}
		for _, d := range claims[id] {
			c, err := r.prepare(d, id, kept.objects[id])
			if err != nil {
				return Live{}, false, err
			}
			walk := &concealer{comparison: c, displaced: lacksUnknown(step{git: c.git, live: c.live})}
			for _, s := range children("", c.git, c.live) {
				walk.visit(trail{s})
			}
			maps.Copy(inGit[id], scalarsOf(c.git))
			learned.Entries, filled = append(learned.Entries, walk.learned...), filled || walk.filled
		}
	}
	all, err := r.Secrets.With(secret.Tree{}, learned)
	if err != nil {
		return Live{}, false, err
	}
	for id, object := range kept.objects {
		hideSecrets(object, func(_, text string) string {
			if inGit[id][text] {
				return r.Secrets.Hide(text) // a variable's value may be anything, such as a domain that git has too
			}
			return all.Hide(text)
		})
	}
	return kept, filled, nil
}

// concealer hides the values of a live object by what git has in their places.
type concealer struct {
	*comparison
	// learned has what placeholders were replaced with, to be hidden wherever else it stands.
	learned []secret.Entry
	filled  bool
	// displaced is set when the live object lacks a field of git's that is filled in or secret, and so may have it under another name.
	displaced bool
}

func lacksUnknown(s step) bool {
	if s.live == nil {
		return s.git.any(func(v *value) bool { return v.filled != nil || v.kind == kindSecret })
	}
	return s.git != nil && slices.ContainsFunc(children(s.key, s.git, s.live), lacksUnknown)
}

// mayBeMoved reports whether a live text that git does not have there may be a secret from an earlier version of the manifest.
func (c *concealer) mayBeMoved(t trail) bool {
	if live := t.last().live; live.isScalar() && !live.is(kindString) {
		return false
	}
	return c.displaced || t[0].key != "metadata" && c.fromSecrets
}

func (c *concealer) visit(t trail) {
	git, live := t.last().git, t.last().live
	switch {
	case live == nil || live.kind == kindNull || t.namesObject():
	case c.doubts.at(t) != "" && (git == nil || git.filled == nil && git.kind != kindSecret):
		if c.withhold(t) {
			c.descend(t)
		}
	case git == nil && t.key(0) == "value" && t.parent().git.at("valueFrom", "secretKeyRef") != nil:
		live.hide(hidden)
	case git == nil && (c.encrypted || c.mayBeMoved(t)): // it may belong with what sops hides
		c.hideOthers(t, nil)
	case git == nil:
	case git.filled != nil:
		c.hideFilled(t)
	case git.kind == kindSecret:
		// The live one may be a later or an earlier secret, which is not known by its value.
		masked := c.secrets.Hide(live.written)
		if git.written == "" || git.written == hidden || strings.Count(masked, hidden) < strings.Count(git.written, hidden) {
			masked = hidden
		}
		live.hide(masked)
	case c.displaced && live.is(kindString) && git.written != live.written && t.key(0) != "image" && presetFor(c.differ, t) == "":
		live.hide(hidden)
	case git.kind == kindList && mergeKey(t.key(0), git.items, live.items) == "" && !isAligned(git, live):
		c.filled = c.filled || git.any(isFilled)
		c.hideOthers(t, scalarsOf(git))
	default:
		c.descend(t)
	}
}

func (c *concealer) descend(t trail) {
	c.pairFilledKeys(t)
	for _, s := range children(t.key(0), t.last().git, t.last().live) {
		c.visit(append(t, s))
	}
}

func (c *concealer) hideFilled(t trail) {
	git, live, p := t.last().git, t.last().live, t.last().git.filled
	parts, fits := fit(p.template(*git.shown()), live.str())
	if git.kind != kindSecret && (p.keptIn(git.written, live.str()) || !p.certain && !fits) {
		return
	}
	if live.isScalar() {
		for _, part := range append(parts, live.written) {
			c.learned = append(c.learned, secret.Entry{Value: part})
		}
	}
	c.filled = c.filled || live.kind != kindSecret
	dropCopies(t.parent().git, t.parent().live, live.str())
	live.hide(hidden)
}

// dropCopies removes the defaults that repeat a value beside them, which could no longer be told for defaults.
func dropCopies(git, live *value, text string) {
	for _, key := range []string{"targetPort", "hostPort", "serviceAccount", "serviceAccountName"} {
		if git.at(key) == nil && text != "" && live.str(key) == text {
			delete(live.fields, key)
		}
	}
}

// pairFilledKeys deals with the entries and items that have a placeholder in their key or name. The live
// one gets git's name if there is no doubt which it is. Otherwise all that it may be are dropped.
func (c *concealer) pairFilledKeys(t trail) {
	live := t.last().live
	steps := children(t.key(0), t.last().git, live)
	var templates []step
	for _, s := range steps {
		if s.live == nil && c.placeholders.in(s.name()) != nil {
			templates = append(templates, s)
		}
	}
	matches := func(template, s step) bool {
		return s.git == nil && fits(c.placeholders.in(template.name()).template(template.name()), s.name())
	}
	for _, s := range steps {
		fitting := slices.DeleteFunc(slices.Clone(templates), func(template step) bool { return !matches(template, s) })
		if len(fitting) == 0 || presetFor(c.differ, append(t, s)) != "" {
			continue
		}
		only := fitting[0]
		sure := len(fitting) == 1 && !slices.ContainsFunc(steps, func(other step) bool { return other.live != s.live && matches(only, other) })
		switch c.filled = true; {
		case !s.item:
			if delete(live.fields, s.key); sure {
				live.fields[only.key] = s.live
			}
		case sure:
			dropCopies(only.git, s.live, s.name())
			s.live.fields[s.by] = newString(only.name())
		default:
			live.items = slices.DeleteFunc(live.items, func(item *value) bool { return item == s.live })
		}
	}
}

// hideOthers hides the live scalars below t, but for the known ones, labels, names and what the server fills in.
func (c *concealer) hideOthers(t trail, known map[string]bool) {
	live := t.last().live
	switch {
	case live == nil, isBlank(t, live), t.last().git == nil && c.isDefault(t), known == nil && t.key(0) == "labels":
	case live.isScalar():
		if !known[live.written] && (known != nil || t.last().item || t.parent().by != t.last().key) {
			live.hide(hidden)
		}
	default:
		for _, s := range children(t.key(0), t.last().git, live) {
			c.hideOthers(append(t, s), known)
		}
	}
}

// isAligned reports whether, in two lists whose items have no names, what git cannot know or
// show is in the same places. If not, it may be in any live item.
func isAligned(git, live *value) bool {
	inGit, inLive := scalarsOf(git), scalarsOf(live)
	unknown := func(v *value) bool { return v.kind == kindSecret || v.filled != nil && !inLive[v.written] }
	var inPlace func(s step) bool
	inPlace = func(s step) bool {
		if s.git != nil && s.live.isScalar() && unknown(s.git) {
			return !inGit[s.live.written] && fits(s.git.filled.template(*s.git.shown()), s.live.written)
		}
		return !s.git.any(unknown) || s.live != nil && !slices.ContainsFunc(children(s.key, s.git, s.live), func(s step) bool { return !inPlace(s) })
	}
	return !git.any(unknown) || len(git.items) == len(live.items) && (len(git.items) == 1 || inPlace(step{git: git, live: live}))
}

func scalarsOf(v *value) map[string]bool {
	texts := map[string]bool{}
	v.any(func(part *value) bool {
		if part.isScalar() {
			texts[part.written] = true
		}
		return false
	})
	return texts
}

// hideSecrets hides, in an object, each credential under its name and whatever mask hides. mask also gets the key.
func hideSecrets(object *value, mask func(key, text string) string) {
	for _, s := range children("", nil, object) {
		hideSecretsAt(trail{s}, s.key, mask)
	}
}

func hideSecretsAt(t trail, name string, mask func(key, text string) string) {
	v := t.last().live
	switch {
	case t.namesObject():
	case v.isScalar() && secret.Credential(name, v.written):
		v.hide(hidden)
	case v.isScalar():
		if masked := mask(t.last().key, v.written); masked != v.written {
			v.hide(masked)
		}
	default:
		label, flag := v.str("name"), ""
		for _, s := range children(t.key(0), nil, v) {
			name := s.key
			if text := s.live.str(); s.item {
				if name, flag = flag, ""; strings.HasPrefix(text, "-") && !strings.Contains(text, "=") {
					name, flag = "", text
				}
			} else if name == "value" {
				name = cmp.Or(label, name)
			}
			hideSecretsAt(append(t, s), name, mask)
		}
	}
}
