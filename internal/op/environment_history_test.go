package op_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	st "github.com/intact/intact/internal/snapshot/snapshottest"
)

// environmentHashes are tags that only a history can order.
var environmentHashes = map[rune]string{'a': "main-7041e52", 'b': "main-0c9d1fa", 'c': "main-e3b0c44", 'd': "main-5feceb6"}

// environmentCommits makes a tree of each word, whose letters are the tags of web in the base, in staging and in production.
// A dash is no override. A fourth letter is the tag of api in staging, which is written before web's.
func environmentCommits(words string, override func(name, tag string) (key, item string)) (commits []st.Files) {
	overlay := func(tags map[string]rune) string {
		var key, items string
		for _, name := range slices.Sorted(maps.Keys(tags)) {
			if tag := environmentHashes[tags[name]]; tag != "" {
				var item string
				key, item = override(name, tag)
				items += item
			}
		}
		return st.OnBase + key + items
	}
	for word := range strings.FieldsSeq(words) {
		tags := []rune(word + "-")
		commits = append(commits, st.Files{
			"base/kustomization.yaml":       "resources: [web.yaml, api.yaml]\n",
			"base/web.yaml":                 st.Deployment("web", "example.com/web:"+environmentHashes[tags[0]]),
			"base/api.yaml":                 st.Deployment("api", "example.com/api:v1"),
			"staging/kustomization.yaml":    overlay(map[string]rune{"web": tags[1], "api": tags[3]}),
			"production/kustomization.yaml": overlay(map[string]rune{"web": tags[2]}),
		})
	}
	return commits
}

func environmentEntry(name, tag string) (key, item string) {
	return "images:\n", fmt.Sprintf("- name: example.com/%s\n  newTag: %s\n", name, tag)
}

const environmentAhead, environmentUnordered = "which is ahead of", "nor the history say"

// environmentWantWeb promotes everything, and wants web moved or, if a reason is given, skipped for it.
func environmentWantWeb(t *testing.T, f st.Files, commits []st.Files, reason string) {
	t.Helper()
	result := st.OK(environmentPlan(t, f, op.Request{Operation: op.Promote{From: "staging", To: op.Names{"production"}}}, commits...))(t)
	skipped := slices.DeleteFunc(result.Skipped, func(skip model.Skip) bool { return !strings.HasSuffix(skip.Resource, "/web") })
	if reason != "" {
		if len(result.Files) > 0 || len(skipped) != 1 || skipped[0].Remedy != model.RemedyName {
			t.Fatalf("it changes %v and skips %v", result.Paths(), skipped)
		}
		st.WantPhrases(t, skipped[0].Reason, reason)
		result = st.OK(environmentPromote(t, f, "deployment/web"))(t)
	} else if len(skipped) > 0 {
		t.Fatal(skipped)
	}
	images := slices.DeleteFunc(f.After(result.Files).Images(t), func(line string) bool { return !strings.Contains(line, " web ") })
	st.WantList(t, images[1:], strings.Replace(images[0], "staging", "production", 1))
}

func TestPromotionOrdersHashesByHistory(t *testing.T) {
	t.Parallel()
	for form, override := range map[string]func(name, tag string) (string, string){
		"entry": environmentEntry,
		"merge patch": func(name, tag string) (string, string) {
			return "patches:\n", "- patch: |\n    " + strings.ReplaceAll(strings.TrimSpace(st.Deployment(name, "example.com/"+name+":"+tag)), "\n", "\n    ") + "\n"
		},
		"JSON patch": func(name, tag string) (string, string) {
			return "patches:\n", fmt.Sprintf("- target: {name: %s}\n  patch: |\n    - {op: add, path: /spec/template/spec/containers/0/image, value: 'example.com/%[1]s:%s'}\n", name, tag)
		},
	} {
		for name, test := range map[string]struct{ commits, skipped string }{
			"the source had it earlier":                        {"daa dba", ""},
			"the target is two behind":                         {"daa dba dca dcb", ""},
			"the source followed the base":                     {"a-- ab-", ""},
			"the source follows the base":                      {"a-a b-a", ""},
			"its line has moved":                               {"daa dbac", ""},
			"the source got the hotfix and went on":            {"daa dab dbb dcb", ""},
			"the source was rolled back and went on":           {"daa dbb dab dcb", ""},
			"all images get one tag":                           {"daaa dbab", ""},
			"a hotfix":                                         {"daa dab", environmentAhead},
			"a hotfix that the source never got":               {"daa dab dcb", environmentUnordered},
			"a hotfix in the base, which the source overrides": {"aa- ba- bc-", environmentUnordered},
			"the source was rolled back":                       {"daa dba dbb dab", environmentAhead},
			"the source was rolled back to the base's":         {"a-- ab- abb aab", environmentUnordered},
			"only another image had the tag":                   {"daab dabb dcbc", environmentUnordered},
			"both came in one commit":                          {"dba", environmentUnordered},
		} {
			t.Run(form+"/"+name, func(t *testing.T) {
				t.Parallel()
				commits := environmentCommits(test.commits, override)
				environmentWantWeb(t, commits[len(commits)-1], commits, test.skipped)
			})
		}
	}
}

func TestPromotionWithAnIncompleteHistory(t *testing.T) {
	t.Parallel()
	commits := environmentCommits("daa dbb dab dcb dbc", environmentEntry)
	environmentWantWeb(t, commits[3], nil, environmentUnordered)
	// What is not committed is the newest, unless the line has had it before.
	environmentWantWeb(t, commits[3], commits[:2], "")
	environmentWantWeb(t, commits[2], commits[:2], environmentAhead)

	// The target's version is older than all that is logged.
	long := environmentCommits("daa "+strings.Repeat("daab daad ", op.MaxLogged)+"dca", environmentEntry)
	environmentWantWeb(t, long[len(long)-1], long, "")

	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x]\n")
	for i := range 40 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, unreadable := range []string{"images: [", "a: &a [*a]", bomb.String()} {
		environmentWantWeb(t, commits[3], []st.Files{commits[1], commits[1].With(st.Files{"staging/kustomization.yaml": unreadable}), commits[3]}, "")
	}
}

func TestPromotionTellsTheDeclarationsOfOneFileApart(t *testing.T) {
	t.Parallel()
	digest := func(letter string) string { return "latest@sha256:" + strings.Repeat(letter, 64) }
	tree := func(staging, production string) st.Files {
		application := func(name, letter string) string {
			return fmt.Sprintf("---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s}\nspec: {source: {path: %[1]s, kustomize: {images: ['example.com/web:%s']}}}\n", name, digest(letter))
		}
		return st.Shop().With(st.Files{"argo.yaml": application("staging", staging) + application("production", production)})
	}
	environmentWantWeb(t, tree("b", "a"), []st.Files{tree("a", "a"), tree("b", "a")}, "")
	environmentWantWeb(t, tree("c", "b"), []st.Files{tree("a", "a"), tree("a", "b"), tree("c", "b")}, environmentUnordered)
}
