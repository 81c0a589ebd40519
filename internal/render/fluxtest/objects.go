package fluxtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// Object is one that a program printed.
type Object struct{ *unstructured.Unstructured }

func (o Object) id() string { return o.GetKind() + " " + o.GetNamespace() + "/" + o.GetName() }

// Parse reads a stream as kubectl does.
func Parse(stream []byte) (objects []Object, _ error) {
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(stream)); ; {
		var fields map[string]any
		if err := decoder.Decode(&fields); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if len(fields) > 0 {
			objects = append(objects, Object{&unstructured.Unstructured{Object: fields}})
		}
	}
}

// encode takes what [Parse] gave, which was JSON.
func encode(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}

// field is zero where the object has nothing of that type.
func field[T any](o Object, path ...string) (value T) {
	found, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
	_ = json.Unmarshal(encode(found), &value)
	return value
}

// Differences has a line for each object that only one side has, and for each field that differs. Of a Secret's data only the keys count.
func Differences(got, want []Object) (lines []string) {
	gotByID, wantByID := byID(got), byID(want)
	for _, id := range keysOf(gotByID, wantByID) {
		got, want := gotByID[id], wantByID[id]
		if len(got) != len(want) {
			lines = append(lines, fmt.Sprintf("%s: got %d of it, want %d", id, len(got), len(want)))
			continue
		}
		for i := range got {
			for _, path := range keysOf(got[i], want[i]) {
				if got[i][path] != want[i][path] {
					lines = append(lines, fmt.Sprintf("%s: %s: got %s, want %s", id, path, got[i][path], want[i][path]))
				}
			}
		}
	}
	return lines
}

// leaves has the JSON of each scalar, empty list and empty mapping of an object, by path.
type leaves map[string]string

func byID(objects []Object) map[string][]leaves {
	all := map[string][]leaves{}
	for _, o := range objects {
		found := leaves{}
		found.add("", o.Object)
		for path := range found {
			if o.GetKind() == "Secret" && (strings.HasPrefix(path, ".data.") || strings.HasPrefix(path, ".stringData.")) {
				found[path] = "a value"
			}
		}
		all[o.id()] = append(all[o.id()], found)
	}
	for _, twins := range all {
		slices.SortFunc(twins, func(a, b leaves) int { return bytes.Compare(encode(a), encode(b)) })
	}
	return all
}

func (l leaves) add(path string, value any) {
	mapping, _ := value.(map[string]any)
	for key, inner := range mapping {
		l.add(path+"."+key, inner)
	}
	list, _ := value.([]any)
	for i, inner := range list {
		l.add(fmt.Sprintf("%s[%d]", path, i), inner)
	}
	if len(mapping)+len(list) == 0 {
		l[path] = string(encode(value))
	}
}

func keysOf[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}
