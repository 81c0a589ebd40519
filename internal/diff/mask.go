package diff

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/secret"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// Placeholder stands for a secret value.
const Placeholder = secret.Placeholder

// Mask returns src with each secret value replaced by Placeholder, line for line, and
// reports whether there was any. All other bytes stay, and so does the structure.
// Text that is not valid YAML and mentions a Secret is masked generously.
func Mask(src []byte) (masked []byte, changed bool) { return maskFrom(secretByName, src) }

// MaskSecrets is [Mask] without the credentials that are in no Secret.
func MaskSecrets(src []byte) (masked []byte, changed bool) { return maskFrom(secretInside, src) }

func maskFrom(least secrecy, src []byte) (masked []byte, changed bool) {
	v := readVersion(nil, src, func(*yamlsrc.File, int, *yaml.Node) {})
	for _, d := range v.documents {
		v.findSecrets(d.root)
	}
	maps.DeleteFunc(v.secrets, func(_ *yaml.Node, how secrecy) bool { return how < least })
	v.mask(v.fault != nil && mentionsSecret(string(src)))
	if !v.masked {
		return src, false
	}
	return []byte(strings.Join(v.shown, "")), true
}

// MaskFile is [Mask] for a file of a repository, whose secret values are hidden wherever they stand.
func MaskFile(path string, src []byte, known *secret.Values) (masked []byte, changed bool) {
	masked, _ = Mask(src)
	masked = []byte(known.HideIn(path, string(masked)))
	return masked, !bytes.Equal(masked, src)
}

// maskUnchangedAlike hides on both sides a line that is the same on both and hidden on one.
func (f *filePair) maskUnchangedAlike() {
	if !f.older.masked && !f.newer.masked {
		return
	}
	for _, p := range f.rows {
		if f.rowChanged(p) {
			continue
		}
		if line := f.older.lines[p.older]; f.older.shown[p.older] == line {
			f.older.shown[p.older] = f.newer.shown[p.newer]
		} else {
			f.newer.shown[p.newer] = f.older.shown[p.older]
		}
	}
}

// mask sets the shown lines. byText matters only if the version does not parse.
func (v *version) mask(byText bool) {
	switch {
	case v.fault != nil && byText:
		v.shown = splitLines([]byte(strings.Join(maskText(yamlLines(v.lines)), "")))
	case len(v.secrets)+len(v.secretComments) > 0:
		v.shown = splitLines(v.maskSecrets())
	default:
		v.shown = slices.Clone(v.lines)
	}
	v.masked = !slices.Equal(v.shown, v.lines)
}

func (v *version) maskSecrets() []byte {
	var out bytes.Buffer
	done := 0
	comments := slices.SortedFunc(maps.Keys(v.secretComments), func(a, b yamlsrc.Span) int { return cmp.Compare(a.Start, b.Start) })
	copyUpTo := func(end int) {
		for ; len(comments) > 0 && comments[0].Start < end; comments = comments[1:] {
			out.Write(v.src[done:comments[0].Start])
			out.WriteString(v.secretComments[comments[0]])
			done = comments[0].End
		}
		out.Write(v.src[done:end])
	}
	for _, n := range slices.SortedFunc(maps.Keys(v.secrets), func(a, b *yaml.Node) int {
		return cmp.Compare(v.yaml.Span(a).Start, v.yaml.Span(b).Start)
	}) {
		text := v.yaml.Span(n)
		block, isBlock := v.yaml.Block(n)
		switch {
		case isBlock:
			text = block.Body
		case !yamlsrc.IsPlain(n):
			text = yamlsrc.Span{Start: text.Start + 1, End: text.End - 1}
		}
		copyUpTo(text.Start)
		done = text.End
		raw := string(v.src[text.Start:text.End])
		switch how := v.secrets[n]; {
		case isBlock && how == secretInside:
			out.WriteString(strings.Join(maskLines(yamlLines(splitLines([]byte(raw)))), ""))
		case isBlock:
			out.WriteString(maskEachLine(raw, block.Indent))
		default:
			if how == secretLiteral {
				out.WriteString(literalName.FindString(raw))
			}
			first, rest := raw, ""
			if i := strings.IndexAny(raw, "\r\n"); i >= 0 {
				first, rest = raw[:i], raw[i:]
			}
			if first != "" || rest == "" {
				out.WriteString(Placeholder)
			}
			out.WriteString(maskEachLine(rest, len(rest)))
		}
	}
	copyUpTo(len(v.src))
	return out.Bytes()
}

var lineText = regexp.MustCompile(`[^\r\n]+`)

// maskEachLine keeps blank lines, and at most maxIndent of each other line's indentation.
func maskEachLine(text string, maxIndent int) string {
	return lineText.ReplaceAllStringFunc(text, func(line string) string {
		if trim(line) == "" {
			return line
		}
		return line[:min(maxIndent, len(line)-len(strings.TrimLeft(line, " \t")))] + Placeholder
	})
}
