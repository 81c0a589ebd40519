package repair

import (
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

// reportTypes lists the strings that the damage made into something else, and that still are.
func (j *job) reportTypes() {
	type place struct{ resource, path string }
	retyped := map[place]bool{}
	losses := j.losses[j.origin]
	for _, loss := range losses {
		if loss.Kind == diff.LossType {
			retyped[place{loss.Resource, loss.Path}] = true
		}
	}
	if len(retyped) > 0 && j.damaged != j.current {
		losses = diff.Compare([]model.FileChange{{Path: j.origin, Before: j.Before, After: j.Current}}).Losses
	}
	for _, loss := range losses {
		if loss.Kind == diff.LossType && retyped[place{loss.Resource, loss.Path}] {
			j.gap(loss.Line, "%s. That is a change of meaning, so it stays; quote the value if it was not meant.", loss.Text)
		}
	}
}

// reportRespelled lists the values that an encoder misread or wrote its own way, such as 0644 as
// 644. Some reader tells the two apart, so they stay, but nobody is likely to have asked for them.
func (j *job) reportRespelled() {
	for d, damaged := range j.toDamaged {
		now := j.toCurrent[d]
		if now == nil {
			continue
		}
		inDamaged, inCurrent := map[*yaml.Node]*yaml.Node{}, map[*yaml.Node]*yaml.Node{}
		j.pairNodes(d.root, damaged.root, inDamaged)
		j.pairNodes(d.root, now.root, inCurrent)
		walk(d.root, func(n *yaml.Node) {
			newer := inDamaged[n]
			if newer == nil || inCurrent[n] == nil || !isRespelled(n, newer) || !j.same(newer, inCurrent[n]) {
				return
			}
			from, to := n.Value, newer.Value
			if j.secret {
				from, to = diff.Placeholder, diff.Placeholder
			}
			j.gap(n.Line, "The value %s is now %s. Not every reader takes them for the same, so it stays; change it back if it was not meant.", from, to)
		})
	}
}

// reportJoinedComments warns when yq has joined "--- # comment" and the line below it into one comment.
func (j *job) reportJoinedComments() {
	olds, news := j.before.Comments(), j.current.Comments()
	if len(olds) == 0 || len(news) == 0 {
		return
	}
	src := j.before.Source
	next := yamlsrc.NextLine(src, olds[0].Span.End)
	below := strings.TrimSpace(string(src[next:yamlsrc.LineEnd(src, next)]))
	if below != "" && below[0] != '#' && strings.TrimSpace(news[0].Text) == olds[0].Text+below {
		j.gap(olds[0].Line+1, "This line has become part of the comment above it. That is a change of meaning, so it stays; put it back by hand.")
	}
}

var booleanSpellings = map[string]string{"y": "true", "yes": "true", "on": "true", "n": "false", "no": "false", "off": "false"}

func isRespelled(older, newer *yaml.Node) bool {
	if older.Kind != yaml.ScalarNode || newer.Kind != yaml.ScalarNode || older.Style != 0 || older.Value == newer.Value {
		return false
	}
	was, now := diff.MeaningOf(older), diff.MeaningOf(newer)
	switch {
	case was == now:
		return false
	case was.Tag == yaml.NodeTagBool:
		return booleanSpellings[was.Value] == now.Value && now.Tag == yaml.NodeTagBool
	case was.Tag == yaml.NodeTagString:
		// JSON has no dates, so they may come back in quotes.
		var a, b time.Time
		return older.Decode(&a) == nil && (&yaml.Node{Kind: yaml.ScalarNode, Value: strings.Replace(newer.Value, " ", "T", 1)}).Decode(&b) == nil && a.Equal(b)
	}
	a, oldErr := strconv.ParseFloat(older.Value, 64)
	b, newErr := strconv.ParseFloat(newer.Value, 64)
	return oldErr == nil && newErr == nil && a == b && !isString(newer)
}

// reportRemainingLosses lists the damage that is still there after the repair, and that
// no offer or gap tells of yet. It is measured, so it is found whatever the cause.
func (p *plan) reportRemainingLosses(jobs []*job) {
	if len(p.losses) == 0 {
		return
	}
	repaired := map[string][]byte{}
	for _, change := range p.result.Files {
		repaired[change.Path] = change.After
	}
	versions := make([]model.FileChange, len(p.files))
	for i, f := range p.files {
		versions[i] = model.FileChange{Path: f.Path, Before: f.Before, After: f.Current}
		if after, ok := repaired[f.Path]; ok {
			versions[i].After = after
		}
	}
	remains := byFile(diff.Compare(versions).Losses)
	offered := map[[2]string]bool{}
	for _, offer := range p.result.Offers {
		if offer.Kind == KindLocalConfig {
			offered[[2]string{offer.File, offer.Resource}] = true
		}
	}
	for _, j := range jobs {
		if j.hasGap {
			continue
		}
		caused, told := map[diff.Loss]bool{}, map[int]bool{}
		for _, loss := range p.losses[j.origin] {
			caused[lossKey(loss)] = true
		}
		for _, gap := range j.gaps {
			told[gap.Line] = true
		}
		for _, loss := range remains[j.origin] {
			switch {
			case !caused[lossKey(loss)] || told[loss.Line]:
			case loss.Kind == diff.LossDocument || loss.Kind == diff.LossFile:
				if !offered[[2]string{j.Path, loss.Resource}] {
					j.gap(loss.Line, "%s was deleted. That is a change of meaning, so it stays deleted.", loss.Text)
				}
			case p.isLayoutDamage(loss):
				j.gap(loss.Line, "This loss remains (%s): %s", loss.Kind, loss.Text)
			}
		}
	}
}

// lossKey is the same for one loss in two comparisons with the same old version.
func lossKey(loss diff.Loss) diff.Loss {
	if loss.Kind == diff.LossFormat {
		loss.Line = 0 // places that lie close together are one entry
	}
	return diff.Loss{Kind: loss.Kind, File: loss.File, Line: loss.Line, Text: loss.Subject()}
}
