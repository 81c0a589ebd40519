package drift

import (
	"encoding/base64"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/sets"
)

const hidden = "(hidden)"

// The seed dies with the process, and no fingerprint is ever written out.
var fingerprintSeed = maphash.MakeSeed()

// publicFields are those of a Secret that contain no value. Any other may be a misspelt "data".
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
	*v = value{kind: kindSecret, line: v.line}
	if known {
		v.text = strconv.FormatUint(maphash.Bytes(fingerprintSeed, plain), 36)
	}
}

// foldStringData moves a concealed Secret's stringData into data, as the server does.
func foldStringData(secret *value) {
	if entries := secret.at("stringData").entries(); len(entries) > 0 {
		if !secret.at("data").is(kindMapping) {
			secret.fields["data"] = newMapping()
		}
		maps.Copy(secret.at("data").fields, entries)
	}
	delete(secret.fields, "stringData")
}

// concealEncrypted replaces what sops encrypted with values that equal any other.
func concealEncrypted(object *value) {
	object.any(func(v *value) bool {
		if strings.HasPrefix(v.str(), "ENC[") {
			*v = value{kind: kindSecret}
		}
		return false
	})
}

// dataOf lists a rendered Secret's or ConfigMap's values, a Secret's also decoded. It is empty for a sops document.
func dataOf(o render.Object) (texts []string) {
	if o.APIVersion != "v1" || o.Kind != "Secret" && o.Kind != "ConfigMap" {
		return nil
	}
	documents, err := decodeYAML(o.Text)
	if err != nil || documents[0].at("sops") != nil {
		return nil
	}
	for _, block := range []string{"data", "stringData"} {
		for _, v := range documents[0].at(block).entries() {
			decoded, _ := base64.StdEncoding.DecodeString(v.str()) // what is not base64 is there as it is
			texts = append(texts, v.str(), string(decoded))
		}
	}
	return sets.Sorted(texts)
}

// isSealed recognises an object that is generated from a sops file. The controller decrypts that first, which changes its keys and its name's hash.
func isSealed(o render.Object) bool {
	return slices.ContainsFunc(dataOf(o), func(text string) bool { return strings.Contains(text, "ENC[AES256_GCM,") })
}

// copiesSecret reports whether a replacement may have put a Secret's value into v.
func (d *desired) copiesSecret(v *value) bool {
	return d.build != nil && d.build.In.CopiesValues && slices.ContainsFunc(d.build.Objects, func(o render.Object) bool {
		return o.Kind == "Secret" && slices.ContainsFunc(dataOf(o), func(secret string) bool {
			return v.any(func(part *value) bool { return strings.Contains(part.str(), secret) })
		})
	})
}
