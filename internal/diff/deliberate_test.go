package diff

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/kio/filters"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/sharedtest"
	"github.com/intact/intact/internal/yamlsrc"
)

const cart = `# Owned by shop.
kind: Deployment
metadata:
  name: cart
  annotations:
    example.com/owner: "ops"
    example.com/tier: front
spec:
  # Sized for the sale.
  replicas: 2
  paused: false # until Monday

  strategy:
    type: Recreate
    # maxSurge: 1
  template:
    spec:
      hostname: "basket"
      containers:
        - name: app
          # Pinned for the old client.
          image: cart:1.0.0 # ask first
          args: [--port, "80"]

          workingDir: /srv
`

const (
	owner     = "    example.com/owner: \"ops\"\n"
	cartHead  = "# Owned by shop.\n"
	localFile = "kind: ConfigMap\nmetadata:\n  name: setters\n  annotations:\n    config.kubernetes.io/local-config: \"true\"\n"
)

// verdicts gives the kinds of the damage, then of the deliberate losses.
func verdicts(files []model.FileChange) string {
	kinds := func(losses []Loss) string {
		names := mapped(losses, func(l Loss) string { return string(l.Kind) })
		slices.Sort(names)
		return strings.Join(slices.Compact(names), " ")
	}
	report, deliberate := Damage(files)
	return strings.TrimSpace(kinds(report.Losses) + " / " + kinds(deliberate))
}

func TestDamageIsToldFromDeliberateEdits(t *testing.T) {
	t.Parallel()
	released, scaled, extended := edit(cart, "1.0.0", "1.1.0"), edit(cart, "replicas: 2", "replicas: 3"), cart+"          stdin: true\n"
	reworked := edit(extended, "kind: Deployment\n", "kind: Deployment\napiVersion: apps/v1\n", "      hostname", "      hostPID: true\n      hostname")
	unblank := func(s string) string { return strings.ReplaceAll(s, "\n\n", "\n") }
	bare := edit(extended, cartHead, "", "  # Sized for the sale.\n", "", " # until Monday", "", "    # maxSurge: 1\n", "", "          # Pinned for the old client.\n", "", " # ask first", "")
	const tier, lock, schema = "    example.com/tier: front\n", "    fluxcd.io/locked: \"true\"\n", "# yaml-language-server: $schema=a.json\n"
	locked, pinned := edit(cart, owner, owner+lock), edit(cart, "Pinned for the old client.", "renovate: datasource=docker depName=cart")
	const moved = "  name: cart\n"
	for name, c := range map[string]struct{ before, after, want string }{
		"release drops the comment on its line": {cart, edit(released, " # ask first", ""), "comment /"},
		"release drops the comment above":       {cart, edit(released, "          # Pinned for the old client.\n", ""), "comment /"},
		"release drops the header":              {cart, edit(released, cartHead, ""), "comment /"},
		"release overwrites the header":         {cart, edit(released, "Owned by shop", "Managed with a robot"), "comment /"},
		"release overwrites its line's comment": {cart, edit(released, "ask first", "set by the pipeline"), "comment /"},
		"release drops commented-out YAML":      {cart, edit(released, "    # maxSurge: 1\n", ""), "comment /"},
		"release drops an annotation":           {cart, edit(released, owner, ""), "annotation /"},
		"release drops a document":              {cart + "---\n" + service, released, "document /"},
		"release drops a blank line":            {cart, edit(released, "Monday\n\n", "Monday\n"), "format /"},
		"release moves a key":                   {cart, edit(released, moved, "", "spec:\n", moved+"spec:\n"), "format /"},
		"release and new field drop a comment":  {cart, edit(extended, "1.0.0", "1.1.0", "          # Pinned for the old client.\n", ""), "comment /"},
		"release and new field drop annotation": {cart, edit(extended, "1.0.0", "1.1.0", owner, ""), "annotation /"},
		"release explained anew":                {cart, edit(released, "Pinned for the old client", "Fixes a leak, see their notes"), "/ comment"},

		"value drops the comment on its line":  {cart, edit(cart, "false # until Monday", "true"), "comment /"},
		"value drops a comment elsewhere":      {cart, edit(scaled, cartHead, ""), "comment /"},
		"value drops an annotation":            {cart, edit(scaled, owner, ""), "annotation /"},
		"value drops quotes elsewhere":         {cart, edit(scaled, `"ops"`, "ops"), "format /"},
		"value goes with its reason":           {cart, edit(scaled, "  # Sized for the sale.\n", ""), "/ comment"},
		"value typed without quotes":           {cart, edit(cart, `"basket"`, "trolley"), "/ format"},
		"value saved with a final newline":     {strings.TrimSuffix(cart, "\n"), scaled, "/ format"},
		"release saved with a final newline":   {strings.TrimSuffix(cart, "\n"), released, "/ format"},
		"release encoded with a final newline": {"image: a:1", "image: a:2\n", "format /"},
		"annotations overwritten":              {cart, edit(cart, owner, "    team: shop\n"), "annotation /"},

		"banner above stripped comments":       {cart, "# Updated by a robot\n" + bare, "comment /"},
		"banner below stripped comments":       {cart, bare + "# Updated by a robot\n", "comment /"},
		"note beside stripped comments":        {cart, edit(bare, "stdin: true", "stdin: true # by a robot"), "comment /"},
		"banner above other quotes":            {"a: \"1\"\nb: 1\nc: 1\nd: 1\n", "# Updated by a robot\na: '1'\nb: 1\nc: 1\nd: 1\ne: 1\n", "format /"},
		"field explained, another comment cut": {cart, edit(extended, cartHead, "", "          stdin", "          # Reads a pipe.\n          stdin"), "/ comment"},
		"field drops a lock":                   {locked, extended, "annotation /"},
		"lock goes with another annotation":    {locked, edit(cart, owner, ""), "annotation / annotation"},
		"unlocked":                             {locked, cart, "/ annotation"},
		"lock given another prefix":            {edit(locked, "fluxcd.io", "flux.weave.works"), locked, "/ annotation"},
		"field replaces every annotation":      {cart, edit(extended, owner+tier, "    deployed: today\n"), "annotation /"},
		"field replaces one annotation":        {cart, edit(extended, owner, "    deployed: today\n"), "/ annotation"},
		"release and field drop a document":    {cart + "---\n" + service, edit(extended, "1.0.0", "1.1.0"), "document /"},
		"field drops a document":               {cart + "---\n" + service, extended, "document /"},
		"document removed with a field":        {extended + "---\n" + service, cart, "/ document"},
		"all commented out":                    {"kind: A\nmetadata:\n  name: a\n", "# kind: A\n# metadata:\n#   name: a\n", "/ document"},
		"directive deleted":                    {pinned, edit(pinned, "          # renovate: datasource=docker depName=cart\n", ""), "comment /"},
		"directive loses its name":             {pinned, edit(pinned, "renovate: ", ""), "comment /"},
		"directive changed":                    {pinned, edit(pinned, "docker depName=cart", "helm"), "/ comment"},
		"setter goes with the old value":       {edit(cart, "until Monday", "kpt-set: ${paused}"), edit(extended, "false # until Monday", "true"), "comment /"},
		"schema deleted":                       {schema + cart, cart, "comment /"},

		"field drops a comment elsewhere":        {cart, edit(extended, cartHead, ""), "comment /"},
		"field with the header written anew":     {cart, edit(extended, "Owned by shop", "Reads its orders from a pipe"), "/ comment"},
		"field drops every blank line":           {cart, unblank(extended), "format /"},
		"field with one place tidied":            {cart, edit(extended, "Monday\n\n", "Monday\n"), "/ format"},
		"field with the next line tidied":        {unblank(cart), edit(unblank(extended), `[--port, "80"]`, "[--port,  '80']"), "/ format"},
		"field reindents the file":               {cart, strings.ReplaceAll(extended, "    ", "     "), "format /"},
		"re-serialising excuses nothing":         {cart, unblank(edit(extended, owner, "")), "annotation format /"},
		"rework with a comment tidied away":      {cart, edit(reworked, "  # Sized for the sale.\n", ""), "/ comment"},
		"rework drops an image's comment":        {cart, edit(reworked, "1.0.0 # ask first", "1.1.0"), "comment /"},
		"rework reindents the file":              {cart, strings.ReplaceAll(reworked, "    ", "     "), "format /"},
		"annotation removed":                     {cart, edit(cart, owner, ""), "/ annotation"},
		"document removed":                       {cart + "---\n" + service, cart, "/ document"},
		"one comment deleted":                    {cart, edit(cart, cartHead, ""), "/ comment"},
		"every comment deleted":                  {"# Why.\na: 1\n# How.\nb: 2\n", "a: 1\nb: 2\n", "comment /"},
		"all comments but one deleted":           {"# Licence.\na: 1\n# B.\nb: 1\n# C.\nc: 1\n# D.\nd: 1\n# E.\ne: 1\n", "# Licence.\na: 1\nb: 1\nc: 1\nd: 1\ne: 1\n", "comment /"},
		"comment overwritten":                    {cart, edit(cart, "Owned by shop", "Lunch is at noon"), "comment /"},
		"warning deleted":                        {"# DO NOT EDIT\n" + cart, cart, "comment /"},
		"commented-out YAML dropped":             {cart, edit(cart, "    # maxSurge: 1\n", ""), "/ comment"},
		"uncommented with another value":         {cart, edit(cart, "# maxSurge: 1", "maxSurge: 2"), "/ comment"},
		"block moved":                            {cart, edit(cart, moved, "", "spec:\n", moved+"spec:\n"), "/ format"},
		"keys sorted":                            {"b: 1\na: 2\n", "a: 2\nb: 1\n", "format /"},
		"field sorts the keys":                   {"b: 1\na: 2\n", "a: 2\nb: 1\nc: 3\n", "format /"},
		"line ends converted":                    {cart, crlf(extended), "format /"},
		"value replaced by an alias":             {"a: x\nb: x\n", "a: &v x\nb: *v\n", "/ format"},
		"anchor goes with its last alias":        {"a: &v x\nb: *v\n", "a: x\n", "/ anchor"},
		"aliases expanded":                       {"a: &v x\nb: *v\n", "a: x\nb: x\nc: 1\n", "anchor /"},
		"alias written out by hand":              {"# Why.\na: &v x\nb: *v\n", "# Why.\na: x\nb: x\n", "/ anchor"},
		"block scalar typed anew":                {"a: |\n  x\n", "a: z\n", "/ block-scalar"},
		"annotation renamed":                     {cart, edit(cart, "example.com/owner", "example.com/team"), "/ annotation"},
		"document removed and the other renamed": {cart + "---\n" + service, edit(cart, "name: cart", "name: trolley"), "/ document"},
		"block scalar flattened":                 {"a: |\n  x\n", "a: \"x\\n\"\nb: 1\n", "block-scalar /"},
		"marker deleted on purpose":              {web, edit(web, ` # {"$imagepolicy": "ops:web"}`, ""), "marker /"},
		"duplicate key":                          {cart, edit(cart, "spec:\n", "  annotations: {}\nspec:\n"), "duplicate /"},
		"string turned into a number":            {cart, edit(extended, `"80"`, "80"), "type /"},
	} {
		saves := []func(string) string{strings.Clone, func(s string) string { return bom + crlf(s) }}
		if strings.Contains(c.after, "\r") {
			saves = saves[:1]
		}
		for _, save := range saves {
			if got := verdicts(one(save(c.before), save(c.after))); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestDamageAcrossFiles(t *testing.T) {
	t.Parallel()
	changed := func(before, after string) model.FileChange {
		return model.FileChange{Path: fmt.Sprint(len(before), ".yaml"), Before: []byte(before), After: []byte(after)}
	}
	deleted := func(src string) model.FileChange { return model.FileChange{Path: "old.yaml", Before: []byte(src)} }
	added := func(src string) model.FileChange { return model.FileChange{Path: "new.yaml", After: []byte(src)} }
	var headless []model.FileChange
	for _, name := range []string{"a", "bb", "ccc", "dddd"} {
		src := edit(cart, "name: cart", "name: "+name)
		headless = append(headless, changed(src, edit(src, cartHead, "")))
	}
	release := changed(web, edit(web, "1.4.0", "1.5.0"))
	for name, c := range map[string]struct {
		files []model.FileChange
		want  string
	}{
		"comment deleted from a few files":   {headless[:3], "/ comment"},
		"comment deleted from many files":    {headless, "comment /"},
		"application deleted":                {[]model.FileChange{deleted(cart), changed("resources: [a, b]\n", "resources: [a]\n")}, "/ file"},
		"release drops another's annotation": {[]model.FileChange{release, changed(cart, edit(cart, owner, ""))}, "annotation /"},
		"release drops local configuration":  {[]model.FileChange{release, deleted(localFile)}, "file /"},
		"local configuration deleted":        {[]model.FileChange{deleted(localFile)}, "/ file"},
		"renamed and edited":                 {[]model.FileChange{deleted(cart), added(edit(cart, "  # Sized for the sale.\n", "  minReadySeconds: 5\n"))}, "/ comment"},
		"renamed and stripped":               {[]model.FileChange{deleted(cart), added(edit(cart, " # ask first", ""))}, "comment /"},
	} {
		if got := verdicts(c.files); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// throughJSON decodes each document and encodes it again, as kubectl and most scripts do.
func throughJSON(src []byte) ([]byte, error) {
	documents, err := kio.FromBytes(src)
	if err != nil {
		return nil, err
	}
	for i, document := range documents {
		asJSON, err := document.MarshalJSON()
		if err == nil {
			documents[i], err = yaml.ConvertJSONToYamlNode(string(asJSON))
		}
		if err != nil {
			return nil, err
		}
	}
	out, err := kio.StringAll(documents)
	return []byte(out), err
}

func formattedByKyaml(src []byte) ([]byte, error) {
	out, err := filters.FormatInput(bytes.NewReader(src))
	if err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

func TestEveryReserialisationIsDamage(t *testing.T) {
	t.Parallel()
	for name, tool := range map[string]func(*testing.T) rewriter{
		"kyaml":     func(*testing.T) rewriter { return rewrittenByKyaml },
		"kyaml fmt": func(*testing.T) rewriter { return formattedByKyaml },
		"JSON":      func(*testing.T) rewriter { return throughJSON },
		"yq":        yqRewriter,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rewrite, caught := tool(t), 0
			eachFile(t, sharedtest.Dir(t, "corpus"), func(path string, src []byte) {
				for _, exact := range [][]byte{src, withNewImage(src)} {
					out, err := rewrite(exact)
					if exact == nil || err != nil || bytes.Equal(out, exact) {
						continue
					}
					if report, deliberate := Damage(one(string(src), string(out))); len(report.Losses) == 0 {
						t.Errorf("%s passes, with %v\n%s", path, deliberate, Patch(one(string(src), string(out))))
					}
					caught++
				}
			})
			if t.Logf("%d rewrites", caught); caught == 0 {
				t.Error("no file was rewritten, so nothing was tested")
			}
		})
	}
}

func TestAReleaseExcusesNoCommentOfTheCorpus(t *testing.T) {
	t.Parallel()
	tried := 0
	eachFile(t, sharedtest.Dir(t, "corpus"), func(path string, src []byte) {
		released := withNewImage(src)
		parsed, err := yamlsrc.Parse(released)
		if err != nil {
			return
		}
		for _, x := range parsed.Comments() {
			after := string(released[:x.Span.Start]) + string(released[x.Span.End:])
			if report, _ := Damage(one(string(src), after)); len(report.Losses) == 0 {
				t.Errorf("%s passes without %q", path, x.Text)
			}
			tried++
		}
	})
	if tried == 0 {
		t.Error("no comment was dropped, so nothing was tested")
	}
}

func TestAnEmptiedManifestIsDamage(t *testing.T) {
	t.Parallel()
	for _, rest := range []string{"", "null\n", "---\n", "{}\n", "# Updated by a robot\nnull\n", bom + "null\r\n"} {
		report, deliberate := Damage(one(cart, rest))
		if len(deliberate) > 0 || !slices.ContainsFunc(report.Losses, func(l Loss) bool { return l.Kind == LossDocument }) {
			t.Errorf("%q: the damage is %+v, and %+v is deliberate", rest, report.Losses, deliberate)
		}
	}
}
