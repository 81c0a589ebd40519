package plan_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/internal/secret"
)

// These fields name things, or are chosen from a fixed list. All others are text, which a new field is too until it is listed here.
var identifiers = []string{
	"File", "Files", "Resource", "Kind", "Key", "ID", "Status", "End", "Remedy", "Workload", "Container", "Environment", "Name", "By", "Tag", "SuggestedFilter",
	"Root", "Roots", "Through", "Releases", "Unread", "FileDiff.Path",
}

// eachText gives every list an item and every pointer a target, and visits each string with its place.
func eachText(v reflect.Value, place string, visit func(place string, text reflect.Value)) {
	switch v.Kind() {
	case reflect.String:
		visit(place, v)
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		eachText(v.Elem(), place, visit)
	case reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		eachText(v.Index(0), place, visit)
	case reflect.Struct:
		for field, value := range v.Fields() {
			name := v.Type().Name() + "." + field.Name
			if field.IsExported() && !slices.Contains(identifiers, field.Name) && !slices.Contains(identifiers, name) {
				eachText(value, place+" "+name, visit)
			}
		}
	default:
	}
}

func TestMaskedCoversEveryTextOfAPreview(t *testing.T) {
	t.Parallel()
	const value = "made-up-value"
	known, err := secret.New(nil).With(secret.Tree{}, secret.Sources{Entries: []secret.Entry{{Key: "url", Value: value}}})
	if err != nil {
		t.Fatal(err)
	}
	var preview plan.Preview
	eachText(reflect.ValueOf(&preview), "", func(_ string, text reflect.Value) { text.SetString("has " + value) })
	masked := preview.Masked(known)
	eachText(reflect.ValueOf(&masked), "", func(place string, text reflect.Value) {
		if text.String() != "has "+secret.Placeholder {
			t.Errorf("%s is %q", place, text.String())
		}
	})
	eachText(reflect.ValueOf(&preview), "", func(place string, text reflect.Value) {
		if !strings.Contains(text.String(), value) {
			t.Errorf("%s was changed in the original", place)
		}
	})
}
