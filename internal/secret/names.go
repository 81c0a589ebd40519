package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// naming is what a key or a variable's name says of its value.
type naming int

const (
	ordinary naming = iota
	// ambiguous is a name such as "secret", which as often names a Secret as contains one.
	ambiguous
	credential
)

var (
	nameWord = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z0-9]+`)

	// The words that make a credential of a following "key" or "secret", and those that make a reference of any name.
	keyKinds       = []string{"access", "account", "api", "app", "auth", "encryption", "licence", "license", "master", "private", "signing"}
	secretKinds    = []string{"api", "app", "client", "consumer", "cookie", "hmac", "jwt", "session", "shared", "signing"}
	referenceWords = []string{"existing", "pull", "tls"}
	// variants may follow a credential's name.
	variants = []string{"b64", "base64", "current", "dev", "new", "old", "previous", "primary", "prod", "production", "secondary", "staging", "test"}
	// endings has the end of each name that is not ordinary, for a quick look at a line.
	endings = []string{"pass", "password", "passwd", "passphrase", "pwd", "secret", "token", "key", "credentials", "key_base", "key-base", "keybase"}
)

// Name reports whether a key or a variable's name says that its value is a credential.
func Name(name string) bool { return namingOf(name) == credential }

// mayName reports whether a text has a word that could be a credential's name. It is much quicker than finding out.
func mayName(text string) bool {
	start := 0
	for end := 0; end <= len(text); end++ {
		if end < len(text) && isNameByte(text[end]) {
			continue
		}
		if word := text[start:end]; len(word) >= len("pwd") && !strings.EqualFold(word, "key") && slices.ContainsFunc(endings, func(ending string) bool {
			return len(word) >= len(ending) && word[len(word)-1]|' ' == ending[len(ending)-1] && strings.EqualFold(word[len(word)-len(ending):], ending)
		}) {
			return true
		}
		// A name goes on after these, and may end before them.
		if end == len(text) || !strings.ContainsRune("_-.", rune(text[end])) {
			start = end + 1
		}
	}
	return false
}

func isNameByte(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9'
}

func namingOf(name string) naming {
	// Flux's annotations end in a container's name, which may be any word.
	if !mayName(name) || strings.Contains(name, "fluxcd.io/") || strings.Contains(name, "flux.weave.works/") {
		return ordinary
	}
	words := wordsOf(name[strings.LastIndex(name, "/")+1:])
	if len(words) == 0 {
		return ordinary
	}
	for len(words) > 1 && (slices.Contains(variants, words[len(words)-1]) || strings.Trim(words[len(words)-1], "0123456789") == "") {
		words = words[:len(words)-1]
	}
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	// In capitals it is an environment variable, which seldom names a Secret.
	variable := name == strings.ToUpper(name)
	switch {
	case slices.Contains(words, "existing"):
		return ordinary
	case strings.HasSuffix(last, "password"), strings.HasSuffix(last, "passwd"), strings.HasSuffix(last, "token"),
		variable && strings.HasSuffix(last, "pass") && !strings.HasSuffix(last, "bypass"),
		last == "passphrase", last == "apikey", last == "pwd",
		last == "key" && (slices.Contains(keyKinds, before) || before == "secret" && strings.Contains(name, "_")),
		last == "base" && before == "key",
		last == "secret" && slices.Contains(secretKinds, before):
		return credential
	case last == "secret" && slices.Contains(referenceWords, before):
		return ordinary
	case last == "secret", last == "pass", last == "credentials", last == "key" && before == "secret":
		if variable {
			return credential
		}
		return ambiguous
	}
	return ordinary
}

func wordsOf(name string) []string {
	words := nameWord.FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

// standIn matches what is written in a credential's place: a switch, a variable or template, a
// file's path, a vault's reference, or what SOPS or Sealed Secrets encrypted.
var standIn = regexp.MustCompile(`^(?:(?i:true|false|yes|no|on|off|null|~)|\*+|\$[A-Z_][A-Z0-9_]*|\.{0,2}(?:/[a-z0-9_.-]+)+/?|<.*>|Ag[\w+/=]{300,})$` +
	`|^(?:ENC\[|vault:|ref\+|op://|\$[{(]|\{\{)|\$\{[A-Za-z_][^}]*\}|\$\([A-Z_][A-Z0-9_]*\)|\{\{.*\}\}`)

// Credential reports whether a value may be a real credential, by its name.
func Credential(name, value string) bool {
	if value == "" || value == Placeholder {
		return false
	}
	how := namingOf(name)
	// A few digits are a count of tokens.
	isCount := len(value) <= 6 && strings.Trim(value, "0123456789") == "" && strings.HasSuffix(strings.ToLower(name), "token")
	return (how == credential || how == ambiguous && looksRandom(value)) && !isCount && !standIn.MatchString(value)
}

// looksRandom tells a generated value from a name, which is short or has dashes between its words.
func looksRandom(value string) bool {
	const shortest = 16
	return !strings.ContainsAny(value, " \t") && slices.ContainsFunc(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("-_.:@", r) }), func(part string) bool {
		return len(part) >= shortest && strings.ContainsFunc(part, unicode.IsDigit) && strings.ContainsFunc(part, unicode.IsLetter)
	})
}
