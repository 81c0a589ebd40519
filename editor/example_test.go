package editor_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/intact/intact/editor"
)

func Example() {
	src := []byte(`spec:
    replicas: 2   # peak

    containers:
    - name: app
      image: 'web:1.4'  # pinned
`)
	result, err := editor.Apply(src,
		editor.Set(editor.Keys("spec", "replicas"), editor.Int(5)),
		editor.Set(editor.MustParsePath("spec.containers[name=app].image"), editor.String("web:1.5")),
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.Bytes)
	// Output:
	// spec:
	//     replicas: 5   # peak
	//
	//     containers:
	//     - name: app
	//       image: 'web:1.5'  # pinned
}

// A batch with one bad edit gives no result.
func ExampleApply_refusal() {
	src := []byte("replicas: 2\nbase: &image web:1.4\nimage: *image\n")
	result, err := editor.Apply(src,
		editor.Set(editor.Keys("replicas"), editor.Int(5)),
		editor.Set(editor.Keys("image"), editor.String("web:1.5")),
	)
	fmt.Println(result.Bytes == nil, errors.Is(err, editor.ErrAlias))
	if refusal, ok := errors.AsType[*editor.Error](err); ok {
		fmt.Printf("web.yaml:%d:%d: %s\n", refusal.Line, refusal.Column, refusal.Message)
	}
	// Output:
	// true true
	// web.yaml:3:8: image is an alias; edit its anchor &image on line 2, or write the value out here
}

func ExampleSet() {
	src := []byte("tag: v1\nlabels: {app: web}\n")
	result, err := editor.Apply(src,
		editor.Set(editor.Keys("tag"), editor.String("1.10")),
		editor.Set(editor.Keys("labels", "tier"), editor.String("front")),
		editor.Set(editor.Keys("resources", "limits"), editor.Mapping(
			editor.Field{Key: "cpu", Value: editor.String("500m")},
		)),
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.Bytes)
	// Output:
	// tag: "1.10"
	// labels: {app: web, tier: front}
	// resources:
	//   limits:
	//     cpu: 500m
}

func ExampleInsert() {
	src := []byte("steps:\n- name: build\n# Needs approval.\n- name: deploy\nports: [80, 443]\n")
	result, err := editor.Apply(src,
		editor.Insert(editor.MustParsePath("steps[name=deploy]"), editor.Mapping(editor.Field{Key: "name", Value: editor.String("test")})),
		editor.Insert(editor.MustParsePath("ports[0]"), editor.Int(22)),
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.Bytes)
	// Output:
	// steps:
	// - name: build
	// - name: test
	// # Needs approval.
	// - name: deploy
	// ports: [22, 80, 443]
}

func ExampleAppend() {
	result, err := editor.Apply([]byte(`{"args": ["serve"]}`), editor.Append(editor.Keys("args"), editor.String("--quiet")))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.Bytes)
	// Output: {"args": ["serve", "--quiet"]}
}

func ExampleDelete() {
	src := []byte("# Sizes.\nold: 1 # goes with its line\nports: [22, 80]\n")
	result, err := editor.Apply(src, editor.Delete(editor.Keys("old")), editor.Delete(editor.MustParsePath("ports[0]")))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.Bytes)
	// Output:
	// # Sizes.
	// ports: [80]
}

func ExampleEdit_Prune() {
	src := []byte("metadata:\n  name: web\n  annotations:\n    example.com/owner: ops\n")
	owner := editor.Keys("metadata", "annotations", "example.com/owner")
	result, err := editor.Apply(src, editor.Delete(owner).Prune())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.Bytes)
	// Output:
	// metadata:
	//   name: web
}

func ExampleOccurrence() {
	src := []byte("port: 80\nport: 8080\n")
	_, err := editor.Apply(src, editor.Delete(editor.Keys("port")))
	fmt.Println(err)

	result, err := editor.Apply(src, editor.Delete(editor.Path{editor.Occurrence("port", 0)}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.Bytes)
	// Output:
	// line 2: port is a duplicate key, also on line 1; remove one of the two
	// port: 8080
}

func ExampleResult() {
	src := []byte("base: &image web:1.4\nimage: *image\n")
	result, err := editor.Apply(src, editor.Set(editor.Keys("base"), editor.String("web:1.10")))
	if err != nil {
		log.Fatal(err)
	}
	for _, span := range result.Spans {
		fmt.Printf("%s became %s\n", src[span.Old.Start:span.Old.End], result.Bytes[span.New.Start:span.New.End])
	}
	for _, alias := range result.Aliases {
		fmt.Printf("*%s on line %d follows\n", alias.Anchor, alias.Line)
	}
	// Output:
	// web:1.4 became web:1.10
	// *image on line 2 follows
}

// Find a document by what it contains, then edit it.
func ExampleDocuments() {
	src := []byte("kind: Service\n---\nkind: Deployment\nreplicas: 2\n")
	roots, err := editor.Documents(src)
	if err != nil {
		log.Fatal(err)
	}
	var edits []editor.Edit
	for i, root := range roots {
		if kind, err := root.Get(editor.Keys("kind")); err == nil && kind.Text() == "Deployment" {
			edits = append(edits, editor.Set(editor.Keys("replicas"), editor.Int(3)).InDocument(i))
		}
	}
	result, err := editor.Apply(src, edits...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.Bytes)
	// Output:
	// kind: Service
	// ---
	// kind: Deployment
	// replicas: 3
}

func ExampleGet() {
	web, err := editor.Get([]byte("base: &base {port: 80}\nweb:\n  <<: *base\n  tls: true\n"), editor.Keys("web"))
	if err != nil {
		log.Fatal(err)
	}
	for key, value := range web.Entries() {
		line, _ := value.Position()
		fmt.Printf("%s: %s %s, on line %d\n", key, value.Kind(), value.Text(), line)
	}
	// Output:
	// tls: boolean true, on line 4
	// port: integer 80, on line 1
}

func ExampleRewrite() {
	fromBrowser := "a: 1\r\nb: 3\r\n"
	result, err := editor.Rewrite([]byte("a: 1\nb: 2\n"), fromBrowser)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q", result.Bytes)
	// Output: "a: 1\nb: 3\n"
}
