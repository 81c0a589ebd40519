package drift

import (
	"encoding/base64"
	"hash/maphash"
	"maps"
	"strconv"
)

const hidden = "(hidden)"

// The seed dies with the process, and no fingerprint is ever written out.
var fingerprintSeed = maphash.MakeSeed()

// conceal replaces the values of every Secret in v, even one inside another
// object. Annotations go too, since tools copy whole Secrets into them.
func conceal(v *value) {
	v.any(func(secret *value) bool {
		if secret.str("kind") != "Secret" {
			return false
		}
		for _, block := range []*value{secret.at("data"), secret.at("stringData"), secret.at("metadata", "annotations")} {
			if block.isScalar() || block.is(kindList) {
				*block = value{kind: kindSecret, line: block.line}
			}
			for _, entry := range block.entries() {
				fingerprint(entry, block == secret.at("data"))
			}
		}
		return false
	})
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
