package drift

import (
	"encoding/base64"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/intact/intact/internal/diff"
)

const hidden = "(hidden)"

// The seed dies with the process, and no fingerprint is ever written out.
var fingerprintSeed = maphash.MakeSeed()

// publicFields are those of a Secret that hold no value. Any other may be a misspelt "data".
var publicFields = []string{"apiVersion", "kind", "metadata", "type", "immutable", "sops"}

// conceal replaces the values of every Secret in v, even one inside another object,
// in a string or in a patch. Annotations go too, since tools copy whole Secrets into them.
func conceal(v *value) {
	switch {
	case v.is(kindString) && (v.text == hidden || diff.ContainsSecret(v.text)):
		fingerprint(v, false)
	case v.str("kind") == "Secret":
		concealSecret(v)
	case v.str("kind") == "SecretList":
		for _, item := range v.at("items").list() {
			concealSecret(item)
		}
	case v.str("target", "kind") == "Secret" && v.at("patch") != nil:
		fingerprint(v.at("patch"), false)
	}
	for key, field := range v.entries() {
		// A JSON patch to a ConfigMap names /data too.
		if key != "patch" || v.str("target", "kind") != "ConfigMap" {
			conceal(field)
		}
	}
	for _, item := range v.list() {
		conceal(item)
	}
}

func concealSecret(secret *value) {
	concealBlock(secret.at("metadata", "annotations"), false)
	// A reference has no metadata, and another API group's Secret has fields of its own.
	isCore := secret.at("metadata") != nil && !strings.Contains(secret.str("apiVersion"), "/")
	for key, block := range secret.entries() {
		if key == "data" || key == "stringData" || isCore && !slices.Contains(publicFields, key) {
			concealBlock(block, key == "data")
		}
	}
}

func concealBlock(block *value, encoded bool) {
	if block.isScalar() || block.is(kindList) {
		*block = value{kind: kindSecret, line: block.line}
	}
	for _, key := range keysOf(block) {
		entry := block.fields[key]
		fingerprint(entry, encoded)
		// No valid key looks so: a missing space has put the value into it.
		if strings.ContainsAny(key, ":= ") {
			delete(block.fields, key)
			block.fields[hidden] = entry
		}
	}
}

func fingerprint(v *value, encoded bool) {
	plain, known := []byte(v.str()), v.isScalar() && v.written != hidden
	if decoded, err := base64.StdEncoding.DecodeString(v.str()); encoded && err == nil {
		plain = decoded
	}
	*v = value{kind: kindSecret, line: v.line, setIn: v.setIn}
	if known {
		v.text = strconv.FormatUint(maphash.Bytes(fingerprintSeed, plain), 36)
	}
}

// foldStringData moves a concealed Secret's stringData into data, as the server does.
func foldStringData(secret *value) {
	if entries := secret.at("stringData").entries(); len(entries) > 0 {
		maps.Copy(ensure(secret, "data").fields, entries)
	}
	delete(secret.fields, "stringData")
}

// ensure returns the mapping under keys, which it creates if need be.
func ensure(v *value, keys ...string) *value {
	for _, key := range keys {
		if !v.fields[key].is(kindMapping) {
			v.fields[key] = newMapping()
		}
		v = v.fields[key]
	}
	return v
}
