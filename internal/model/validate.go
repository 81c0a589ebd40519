package model

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Kubernetes' limits.
const (
	maxNameLength      = 63
	maxPrefixLength    = 253
	maxAnnotationBytes = 256 << 10
)

var (
	namePattern   = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9_.-]*[A-Za-z0-9])?$`)
	labelPattern  = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?$`)
	domainPattern = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$`)
)

// ValidName reports whether Kubernetes accepts a name as the part of an annotation key after its prefix.
func ValidName(name string) bool {
	return len(name) <= maxNameLength && namePattern.MatchString(name)
}

// CheckAnnotationKey refuses a key that Kubernetes would.
func CheckAnnotationKey(key string) error {
	if key == "" {
		return Invalid("no annotation given: write KEY=VALUE to set one, or KEY- to remove it")
	}
	prefix, name, hasPrefix := strings.Cut(key, "/")
	if !hasPrefix {
		name = prefix
	} else if len(prefix) > maxPrefixLength || !domainPattern.MatchString(strings.ToLower(prefix)) {
		return Invalid("%q is not a valid annotation key: the part before '/' must be a domain name, such as example.com", key)
	}
	if !ValidName(name) {
		return Invalid("%q is not a valid annotation key: its name has 1 to 63 letters, digits, '-', '_' and '.', and starts and ends with a letter or digit", key)
	}
	return nil
}

// CheckAnnotationValue refuses a value that Kubernetes would. what names it in the refusal.
func CheckAnnotationValue(what, value string) error {
	if !utf8.ValidString(value) {
		return Invalid("%s is not valid UTF-8", what)
	}
	if len(value) > maxAnnotationBytes {
		return Invalid("%s is longer than the 256 KiB that Kubernetes allows for annotations", what)
	}
	return nil
}

// CheckNamespace refuses a name that Kubernetes would.
func CheckNamespace(name string) error {
	if name == "" {
		return Invalid("no namespace given")
	}
	if len(name) > maxNameLength || !labelPattern.MatchString(name) {
		return Invalid("%q is not a valid namespace: use up to 63 lowercase letters, digits and '-', starting and ending with a letter or digit", name)
	}
	return nil
}
