package web

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"
	"time"

	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/settings"
)

func noun(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

func count(n int, one, many string) string { return strconv.Itoa(n) + " " + noun(n, one, many) }

// jsonText packs a value for a form's hidden field.
func jsonText[Value settings.IgnoreRule | *drift.Adoption](value Value) string {
	text, _ := json.Marshal(value) // both contain only what was decoded from JSON or is text
	return string(text)
}

func shortHash(hash string) string { return fmt.Sprintf("%.7s", hash) }

func place(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// pathSteps cuts a field's path after each dot and slash, and before each bracket.
func pathSteps(path string) (steps []string) {
	start := 0
	for i := 1; i < len(path); i++ {
		if path[i] == '[' || path[i-1] == '.' || path[i-1] == '/' {
			steps, start = append(steps, path[start:i]), i
		}
	}
	return append(steps, path[start:])
}

func ago(t time.Time) string {
	switch age := time.Since(t); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min ago", int(age.Minutes()))
	case age < 48*time.Hour:
		return fmt.Sprintf("%d h ago", int(age.Hours()))
	default:
		return fmt.Sprintf("%d days ago", int(age.Hours()/24))
	}
}

func utc(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05") + " UTC" }

// sentence capitalises an error's text, unless it opens with a name such as a path.
func sentence(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if first == "" || strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") != "" {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// imageParts splits a reference for display. It accepts what is no valid
// reference, such as one with a variable in it.
type imageParts struct {
	Folder, Name, Tag, Digest string
}

func splitImage(ref string) imageParts {
	var parts imageParts
	ref, parts.Digest, _ = strings.Cut(ref, "@")
	slash := strings.LastIndex(ref, "/") + 1
	parts.Folder = ref[:slash]
	parts.Name, parts.Tag, _ = strings.Cut(ref[slash:], ":")
	return parts
}

// distinctImages returns the position of the first container with each image.
func distinctImages(w model.Workload) []int {
	var first []int
	seen := map[string]bool{}
	for i, container := range w.Containers {
		if !seen[container.Image] {
			seen[container.Image], first = true, append(first, i)
		}
	}
	return first
}

func shortDigest(digest string) string {
	return "@" + shortHash(strings.TrimPrefix(digest, "sha256:"))
}

// colourClass gives a name one of the palette's colours, the same on every page.
func colourClass(name string) string { return "tone-" + strconv.Itoa(int(fingerprint(name)%11)) }

// controlID names a workload's button so that it keeps the focus when the page is redrawn.
func controlID(w model.Workload, control string) string {
	return fmt.Sprintf("%s-%x", control, fingerprint(targetOf(w)))
}

func fingerprint(text string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return hash.Sum64()
}

func stateLabel(state model.ChangeState) string {
	return sentence(strings.ReplaceAll(string(state), "-", " "))
}

func lockAction(w model.Workload) model.Action {
	if w.Locked {
		return model.ActionUnlock
	}
	return model.ActionLock
}

func automateAction(w model.Workload) model.Action {
	if w.Automated {
		return model.ActionDeautomate
	}
	return model.ActionAutomate
}
