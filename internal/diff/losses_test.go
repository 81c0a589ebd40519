package diff

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/model"
)

const anchored = "base: &base\n  cpu: 1\n  tag: &tag v1\none:\n  <<: *base\n  size: 2\ntwo: *tag\n"

var lossCases = []struct {
	name, before, after string
	want                []string
}{
	{"comment deleted", web, edit(web, "# Owned by release-team.\n", ""), []string{"comment 1: # Owned by release-team."}},
	{"comment reworded", web, edit(web, "ask first", "ask later"), nil},
	{"comment added", web, edit(web, "spec:\n", "\n# Sized for peak.\nspec: # see above\n"), nil},
	{"comment moved", "# note\na: 1\nb: 2\nc: 3\n", "a: 1\nb: 2\n# note\nc: 3\n", nil},
	{"comment respaced", "a: 1 #note\n", "a: 1 # note\n", []string{"format 1: spacing changed"}},
	{"second of three equal comments", "a: 1 # x\nb: 2 # x\nc: 3 # x\n", "a: 1 # x\nb: 2\nc: 3 # x\n", []string{"comment 2: # x"}},
	{"equal comment goes with its item", "# x\n- a\n# x\n- b\n", "# x\n- b\n", nil},
	{"comment of a removed entry", "a: 1 # why\nb: 2\n", "b: 2\n", nil},
	{"comments around a removed entry", "z: 0\n# one\n# two\na: # three\n  b: 1 # four\n  # c: 2\ny: 3\n", "z: 0\ny: 3\n", nil},
	{"comment apart from a removed entry", "# head\n\na: 1\nb: 2\n", "b: 2\n", []string{"comment 1: # head"}},
	{"comment below a removed entry", "a: 1\n# about b\nb: 2\n", "b: 2\n", []string{"comment 2: # about b"}},
	{"comment under the entry before", "z:\n  x: 1\n  # y: 2\na: 1\n", "z:\n  x: 1\n", []string{"comment 3: # y: 2"}},
	{"comment after a shortened flow list", "a: [x, y] # why\n", "a: [x]\n", []string{"comment 1: # why"}},
	{"comment of the only entry", "a:\n  # why\n  b: 1 # how\nc: 2\n", "a: {}\nc: 2\n", nil},
	{"comment on an emptied key", "a: # why\n  b: 1\nc: 2\n", "a: {}\nc: 2\n", []string{"comment 1: # why"}},
	{"comment dropped in a rename", "bases:\n- ../base # shared\nz: 1\n", "resources:\n- ../base\nz: 1\n", []string{"comment 2: # shared"}},
	{"container with its marker", "c:\n- name: a\n  image: a:1 # {\"$imagepolicy\": \"o:p\"}\n- name: b\n", "c:\n- name: b\n", nil},
	{"container renamed without its marker", "c:\n- name: a\n  image: a:1 # {\"$imagepolicy\": \"o:p\"}\n", "c:\n- name: b\n  image: a:1\n", []string{`marker 3: # {"$imagepolicy": "o:p"}`}},
	{"comment of a renamed key", "a: 1 # why\nb: 2\n", "c: 1 # why\nb: 2\n", nil},
	{"hash in a block scalar", web, edit(web, "              # not a comment\n", ""), nil},
	{"comment between blank lines", "a: 1\n\n# x\n\nb: 2\n", "a: 1\n\nb: 2\n", []string{"comment 3: # x"}},
	{"item uncommented", "r:\n  - a\n  # - b\n", "r:\n  - a\n  - b\n", nil},
	{"block uncommented", "a: 1\n# b:\n#   # why\n#\n#   c: 2 # how\n", "a: 1\nb:\n  # why\n\n  c: 2 # how\n", nil},
	{"lines switched", "#a: 1\na: 2\n", "a: 1\n#a: 2\n", nil},
	{"uncommented without its heading", "a: 1\n# for later\n# b: 2\n", "a: 1\nb: 2\n", []string{"comment 2: # for later"}},
	{"uncommented with another value", "a: 1\n# b: 2\n", "a: 1\nb: 3\n", []string{"comment 2: # b: 2"}},
	{"comment that repeats a respaced line", "# a: 1\na:  1\n", "a: 1\n", []string{"comment 1: # a: 1", "format 2: spacing changed"}},
	{"file of comments", "# a\n# b\n", "# a\n", []string{"comment 2: # b"}},

	{"annotation", web, edit(web, "  annotations:\n    example.com/owner: \"ops\" # ask first\n", ""),
		[]string{"annotation 10: example.com/owner: ops", "comment 10: # ask first"}},
	{"annotation changed", web, edit(web, `"ops" #`, `"dev" #`), nil},
	{"pod template annotation", web, edit(web, "    metadata:\n      annotations:\n        example.com/scrape: \"true\"\n", ""),
		[]string{"annotation 17: example.com/scrape: true"}},
	{"annotations emptied", "metadata:\n  annotations: # kept\n    a: b\n", "metadata:\n  annotations: # kept\n", []string{"annotation 3: a: b"}},
	{"flow annotations emptied", "metadata:\n  annotations: {a: b}\n", "metadata:\n  annotations: {}\n", []string{"annotation 2: a: b"}},
	{"annotation in a list", "t:\n- metadata:\n    annotations: {a: b}\n- x\n", "t:\n- x\n", []string{"annotation 3: a: b"}},
	{"label", web, edit(web, "  labels:\n    tier: front\n", ""), []string{"label 8: tier: front"}},
	{"label through an alias", "x: &l\n  a: b\n  c: d\nmetadata:\n  labels: *l\n", "x: &l\n  a: b\nmetadata:\n  labels: *l\n", []string{"label 3: c: d"}},
	{"annotation in a chart's values", "ingress:\n  annotations: {a: b, c: d}\n", "ingress:\n  annotations: {a: b}\n", []string{"annotation 2: c: d"}},
	{"selector is no label", "matchLabels:\n  a: b\n  c: d\n", "matchLabels:\n  a: b\n", nil},
	{"schema is no label", "properties:\n  podLabels:\n    type: object\n  a: b\n", "properties:\n  a: b\n", nil},

	{"last document", web + "---\n" + service, web, []string{"document 31: Service web"}},
	{"first document", service + "---\n" + web, web, []string{"document 2: Service web"}},
	{"document between blank lines", web + "\n---\n\n" + service + "\n---\n\na: 1\n", web + "\n---\n\na: 1\n", []string{"document 33: Service web"}},
	{"document added", web, service + "---\n" + web, nil},
	{"document replaced", service, edit(service, "name: web", "name: db", "port: 80", "port: 5432", "public", "private"), []string{"document 2: Service web"}},
	{"document renamed", service, edit(service, "name: web", "name: shop"), nil},
	{"list item", "kind: List\nitems:\n- kind: A # x\n  metadata: {name: a}\n- kind: B\n  metadata: {name: b}\n",
		"kind: List\nitems:\n- kind: B\n  metadata: {name: b}\n", []string{"document 3: A a"}},
	{"item of a typed list", "kind: PodList\nitems:\n- metadata: {name: a}\n- metadata: {generateName: b-}\n", "kind: PodList\nitems:\n- metadata: {name: a}\n", []string{"document 4: Pod b-"}},
	{"empty item at the very end", "kind: List\nitems:\n- a\n-", "kind: List\nitems:\n- a", []string{"document 4: null"}},
	{"item of a custom kind", "kind: AllowList\nmetadata: {name: a}\nitems: [a, b]\n", "kind: AllowList\nmetadata: {name: a}\nitems: [a]\n", nil},
	{"file emptied", service, "", []string{"document 2: Service web"}},

	{"marker removed", web, edit(web, ` # {"$imagepolicy": "ops:web"}`, ""), []string{`marker 21: # {"$imagepolicy": "ops:web"}`}},
	{"marker with trailing words", web, edit(web, `"ops:web"}`, `"ops:web"} pinned`), []string{`marker 21: # {"$imagepolicy": "ops:web"}`}},
	{"marker in single quotes", web, edit(web, `"ops:web"`, `'ops:web'`), []string{`marker 21: # {"$imagepolicy": "ops:web"}`}},
	{"marker on its own line", web, edit(web, `1.4.0 #`, "1.4.0\n          #"), []string{`marker 21: # {"$imagepolicy": "ops:web"}`}},
	{"marker on another value", "a: 1 # {\"$imagepolicy\": \"o:p\"}\nb: 2\n", "a: 1\nb: 2 # {\"$imagepolicy\": \"o:p\"}\n", []string{`marker 1: # {"$imagepolicy": "o:p"}`}},
	{"marker above an item", "- a\n# {\"$imagepolicy\": \"o:p\"}\n- b\n", "- a\n- b\n", []string{`marker 2: # {"$imagepolicy": "o:p"}`}},
	{"marker respaced", web, edit(web, `": "ops`, `":"ops`), []string{"format 21: spacing changed"}},
	{"marked value changed", web, edit(web, "1.4.0", "1.5.0"), nil},

	{"block collapsed", "a: |\n  x\n  y\nb: 1\n", "a: \"x\\ny\\n\"\nb: 1\n", []string{"block-scalar 1: a is no longer a block scalar"}},
	{"block edited", "a: | # why\n  x\nb: 1\n", "a: | # why\n  x\n\n  y\nb: 1\n", nil},
	{"kept block removed", "a: |+\n  x\n\nb: 1\n", "b: 1\n", nil},

	{"anchor removed", "a: &x 1\n", "a: 1\n", []string{"anchor 1: the anchor &x was removed"}},
	{"anchor renamed", "a: &x 1\nb: *x\n", "a: &y 1\nb: *y\n", []string{"anchor 1: the anchor &x was removed"}},
	{"alias expanded", anchored, edit(anchored, "*tag", "v1"), []string{"anchor 7: the alias *tag was replaced by a value"}},
	{"merge expanded", anchored, edit(anchored, "  <<: *base\n", "  cpu: 1\n  tag: v1\n"), []string{"anchor 5: the merge of *base was removed"}},
	{"merge overridden", anchored, edit(anchored, "  size: 2\n", "  size: 2\n  cpu: 4\n"), nil},
	{"anchored value changed", anchored, edit(anchored, "v1", "v2"), nil},
	{"anchor put to use", "a: 1\n", "a: &x 1\nb: *x\n", nil},

	{"string to number", web, edit(web, `"8080"`, "8080"), []string{`type 22: spec.template.spec.containers[name=app].args[1] was the string "8080" and is now a number: 8080`}},
	{"tag to number", "tag: 1.9.3\n", "tag: 1.10\n", []string{`type 1: tag was the string "1.9.3" and is now a number: 1.10`}},
	{"string to old boolean", "a: 'on'\n", "a: on\n", []string{`type 1: a was the string "on" and is now a boolean: on`}},
	{"boolean to string", "a: true\n", "a: \"true\"\n", nil},
	{"quantity", "cpu: 500m\n", "cpu: 1\n", nil},

	{"annotations given again", web, edit(web, "spec:\n", "  annotations:\n    team: shop\nspec:\n"),
		[]string{"duplicate 11: the duplicate key metadata.annotations hides the one on line 9"}},
	{"duplicate in another spelling", "a: {80: x}\n", "a: {80: x, \"80\": z}\n", []string{"duplicate 1: the duplicate key a.80 hides the one on line 1"}},
	{"duplicate in a new document", "a: 1\n", "a: 1\n---\n- b: 1\n  b: 2\n", []string{"duplicate 4: the duplicate key [0].b hides the one on line 3"}},
	{"duplicate given a third time", "a: 1\na: 2\n", "a: 1\na: 2\na: 3\n", []string{"duplicate 3: the duplicate key a hides the one on line 2"}},
	{"old duplicate edited", "a: 1\na: 2\n", "b: 0\na: 3\na: 4\n", nil},
	{"old duplicate in a shifted item", "- a: 1\n  a: 2\n", "- b: 0\n- a: 1\n  a: 2\n", nil},

	{"quotes", web, edit(web, `"ops"`, "ops"), []string{"format 10: quotes changed"}},
	{"quotes with the value", web, edit(web, `"example.com/proxy:2.0.0"`, "example.com/proxy:2.1.0"), []string{"format 28: quotes changed"}},
	{"quotes no longer needed", "tag: \"1.10\"\n", "tag: 1.9.3\n", nil},
	{"spacing beside a change", "a: 1   # x\n", "a: 2 # x\n", []string{"format 1: spacing changed"}},
	{"indentation", "a:\n- x\n- y\n", "a:\n  - x\n  - y\n", []string{"format 2: indentation changed (2 places, lines 2 to 3)"}},
	{"blank line", web, edit(web, "2\n\n", "2\n"), []string{"format 13: blank lines were removed"}},
	{"blank line beside a removal", "a: 1\n\nb: 2\nc: 3\n", "a: 1\nc: 3\n", []string{"format 2: blank lines were removed"}},
	{"section with its blank line", "a: 1\n\nb: 2\n\nc: 3\n", "a: 1\n\nc: 3\n", nil},
	{"blank line added alone", "a: 1\nb: 2\n", "a: 1\n\nb: 2\n", []string{"format 2: " + string(blanksAdded)}},
	{"blank line added with an entry", "a: 1\n", "a: 1\n\nb: 2\n", nil},
	{"spaces on a blank line", "a: 1\n  \nb: 2\n", "a: 1\n\nb: 2\n", []string{"format 2: spacing changed"}},
	{"key order", "b: 1\nc: 2\nd: 3\n", "c: 2\nd: 3\nb: 1\n", []string{"format 1: the order changed"}},
	{"leading marker removed", "---\n" + service, service, []string{"format 1: a document marker (--- or ...) was removed"}},
	{"leading marker added", service, "---\n" + service, []string{"format 1: a document marker (--- or ...) was added"}},
	{"flow to block", "a: [x, y]\n", "a:\n- x\n- y\n", []string{"format 1: " + string(rewritten)}},
	{"number respelled", "mode: 0644\n", "mode: 420\n", []string{"format 1: " + string(rewritten)}},
	{"final newline removed", "a: 1\n", "a: 2", []string{"format 1: the final newline was removed"}},
	{"final newline added", "a: 1", "a: 2\n", []string{"format 1: the final newline was added"}},
	{"entry added without a final newline", "a: 1", "a: 1\nb: 2", nil},
	{"entry added with a final newline", "a: 1", "a: 1\nb: 2\n", nil},
	{"last entry removed without a final newline", "a: 1\nb: 2", "a: 1", nil},
	{"comma in JSON", "{\n  \"a\": 1\n}\n", "{\n  \"a\": 1,\n  \"b\": {\n    \"c\": 2\n  }\n}\n", nil},
	{"first entry of JSON", "{\n  \"a\": 1,\n  \"b\": 2\n}\n", "{\n  \"b\": 2\n}\n", nil},
	{"empty JSON object filled", "{\"a\": {}}\n", "{\"a\": {\n  \"b\": 1\n}}\n", nil},
	{"first key of an item", "- a: 1\n  b: 2\n", "- b: 2\n", nil},
	{"template", "a: {{ .x }}\n", "a: {{ .y }}\n", nil},

	{"broken file fixed", edit(web, "replicas: 2", "replicas: [2"), web, nil},
	{"broken file fixed carelessly", edit(web, "replicas: 2", "replicas: [2"),
		edit(web, "# Owned by release-team.\n", "", "        example.com/scrape: \"true\"\n", "", ` # {"$imagepolicy": "ops:web"}`, ""),
		[]string{"comment 1: # Owned by release-team.", `annotation 17: example.com/scrape: "true"`, `marker 21: # {"$imagepolicy": "ops:web"}`}},
	{"missing space fixed", "metadata:\n  annotations:\n    a/b:\"c\"\n    d: e\n", "metadata:\n  annotations:\n    a/b: \"c\"\n    d: e\n", nil},
	{"bad indent fixed", "metadata:\n  annotations:\n    a: b\n   name: x\n", "metadata:\n  annotations:\n    a: b\n  name: x\n", nil},
}

func TestLosses(t *testing.T) {
	t.Parallel()
	for _, c := range lossCases {
		t.Run(c.name, func(t *testing.T) {
			expect(t, "losses", lossesOf(Compare(one(c.before, c.after))), c.want...)
		})
	}
}

func TestEveryKindOfLossIsFound(t *testing.T) {
	t.Parallel()
	found := map[LossKind]int{}
	all := [][]model.FileChange{{{Path: "app.yaml", Before: []byte(web)}}}
	for _, c := range lossCases {
		all = append(all, one(c.before, c.after))
	}
	for _, files := range all {
		for _, loss := range Compare(files).Losses {
			found[loss.Kind]++
		}
	}
	t.Logf("%d comparisons: %v", len(all), found)
	for _, kind := range LossKinds() {
		if found[kind] == 0 {
			t.Errorf("no case finds a loss of the kind %s", kind)
		}
	}
}

func TestFindingsDoNotDependOnHowTheFileIsSaved(t *testing.T) {
	t.Parallel()
	savers := map[string]func(string) string{
		"crlf": crlf,
		"bom":  func(s string) string { return bom + s },
		"both": func(s string) string { return bom + crlf(s) },
	}
	for _, c := range lossCases {
		if c.after == "" {
			continue
		}
		want := Compare(one(c.before, c.after))
		want.Files = nil
		for name, save := range savers {
			got := Compare(one(save(c.before), save(c.after)))
			got.Files = nil
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %s:\n got  %+v\n want %+v", c.name, name, got, want)
			}
		}
	}
}

// Git sees one line in such a file, so the losses are compared without their lines.
func TestCRLineEndsGiveTheSameLosses(t *testing.T) {
	t.Parallel()
	kinds := func(before, after string) []string {
		found := mapped(Compare(one(before, after)).Losses, func(l Loss) string { return string(l.Kind) })
		slices.Sort(found)
		return slices.Compact(found)
	}
	// A comment's place is its row, so here one that moves or changes counts as a loss.
	stricter := map[string][]string{"comment moved": {"format"}, "comment reworded": {"comment"}}
	for _, c := range lossCases {
		expect(t, c.name, kinds(cr(c.before), cr(c.after)), append(kinds(c.before, c.after), stricter[c.name]...)...)
	}
	for _, end := range []string{"", "\r"} {
		expect(t, "line added inside", kinds("a:\r  b: 1\rz: 1"+end, "a:\r  b: 1\r  c: 2\rz: 1"+end))
		expect(t, "line added last", kinds("a: 1"+end, "a: 1\rb: 2"+end))
		expect(t, "last line removed", kinds("a: 1\rb: 2"+end, "a: 1"+end))
	}
}

func TestDocumentsThatShareARowKeepTheirMarkers(t *testing.T) {
	t.Parallel()
	for _, end := range []string{"\r", "\u0085", "\u2028"} {
		before, after := strings.ReplaceAll(web+"---\n"+service, "\n", end), strings.ReplaceAll(web, "\n", end)
		losses := Compare(one(before, after)).Losses
		if !slices.ContainsFunc(losses, func(l Loss) bool { return l.Kind == LossDocument }) ||
			slices.ContainsFunc(losses, func(l Loss) bool { return l.Kind == LossMarker }) {
			t.Errorf("with %q, got %+v", end, losses)
		}
	}
}

func TestWholeFileConversionsAreFewLosses(t *testing.T) {
	t.Parallel()
	big := strings.Repeat("---\n"+service, 500)
	for name, c := range map[string]struct{ before, after, want string }{
		"to CRLF":      {big, crlf(big), "format 1: line ends changed from LF to CRLF (5500 places, lines 1 to 5500)"},
		"to LF":        {crlf(web), web, "format 1: line ends changed from CRLF to LF (28 places, lines 1 to 28)"},
		"from CR":      {cr(web), web, "format 1: line ends changed from CR to LF"},
		"LF among CRs": {"a: 1\rc: 3\r", "a: 1\rb: 2\nc: 3\r", "format 1: new lines do not end as the rest of the file does"},
		"reindented":   {big, strings.ReplaceAll(big, "  ", "    "), "format 6: indentation changed (2500 places, lines 6 to 5500)"},
		"BOM dropped":  {bom + web, web, "format 1: the byte order mark was removed"},
		"mixed ends":   {"a: 1\r\nc: 3\r\n", "a: 1\r\nb: 2\nc: 3\r\n", "format 2: new lines do not end as the rest of the file does"},
	} {
		expect(t, name, lossesOf(Compare(one(c.before, c.after))), c.want)
	}
}

func TestLossNamesItsPlace(t *testing.T) {
	t.Parallel()
	got := Compare(one(web, edit(web, "        example.com/scrape: \"true\"\n", ""))).Losses
	want := []Loss{{
		Kind: LossAnnotation, File: "app.yaml", Line: 17, Text: "example.com/scrape: true", Resource: "shop:deployment/web",
		Key: "example.com/scrape", Path: `spec.template.metadata.annotations["example.com/scrape"]`,
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLossesAcrossFiles(t *testing.T) {
	t.Parallel()
	file := func(path, before, after string) model.FileChange {
		side := func(s string) []byte {
			if s == "" {
				return nil
			}
			return []byte(s)
		}
		return model.FileChange{Path: path, Before: side(before), After: side(after)}
	}
	for name, c := range map[string]struct {
		files []model.FileChange
		want  []string
	}{
		"deleted":                        {[]model.FileChange{file("a", "# head\n---\n"+web+"---\n"+service, "")}, []string{"file 1: a"}},
		"deleted, broken":                {[]model.FileChange{file("a", "a: [ # x\n", "")}, []string{"file 1: a"}},
		"added":                          {[]model.FileChange{file("a", "", web)}, nil},
		"renamed":                        {[]model.FileChange{file("a", web, ""), file("b", "", web)}, nil},
		"renamed, damaged":               {[]model.FileChange{file("a", web, ""), file("b", "", edit(web, " # ask first", "", "2\n\n", "2\n"))}, []string{"comment 10: # ask first", "format 13: blank lines were removed"}},
		"split":                          {[]model.FileChange{file("a", web+"\n---\n"+service, web), file("b", "", service)}, nil},
		"joined":                         {[]model.FileChange{file("a", web, web+"---\n"+service), file("b", service, "")}, nil},
		"joined without a final newline": {[]model.FileChange{file("a", web, web+"---\nb: 1"), file("b", "b: 1", "")}, nil},
		"half moved":                     {[]model.FileChange{file("a", web+"---\n"+service, ""), file("b", "", service)}, []string{"file 1: a"}},
		"renamed, edited":                {[]model.FileChange{file("a", "x: 1 # ask first\ny: 2\nz: 3\n", ""), file("b", "", "x: 1 # ask ops first\ny: 2\nz: 4\n")}, nil},
		"renamed with its object":        {[]model.FileChange{file("a", web, ""), file("b", "", edit(web, "name: web", "name: shop"))}, nil},
		"moved to a namespace":           {[]model.FileChange{file("a", service+"---\n"+web, service), file("b", "", edit(web, "namespace: shop", "namespace: store"))}, nil},
		"renamed, broken":                {[]model.FileChange{file("a", "a: [ # x\n", ""), file("b", "", "a: [ # x\n")}, nil},
		"renamed, all comments":          {[]model.FileChange{file("a", "# x\n", ""), file("b", "", "# x\n")}, nil},
		"replaced by another":            {[]model.FileChange{file("a", "x: 1\ny: 2\n", ""), file("b", "", "x: 3\ny: 4\n")}, []string{"file 1: a"}},
		"joined under one licence":       {[]model.FileChange{file("a", "# Licence\n\n"+web, "# Licence\n\n"+web+"---\n"+service), file("b", "# Licence\n\n"+service, "")}, nil},
		"comment moved":                  {[]model.FileChange{file("a", "# x\na: 1\n", "a: 2\n"), file("b", "b: 1\n", "# x\nb: 1\n")}, nil},
	} {
		expect(t, name, lossesOf(Compare(c.files)), c.want...)
	}
}
