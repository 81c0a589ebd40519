package helm

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/intact/intact/internal/render"
)

// standIns answers the functions of chance and time. No answer depends on an earlier call, so a new call changes no other value.
type standIns struct {
	build *build
	used  bool
}

// certificate has the fields that templates read of Sprig's.
type certificate struct{ Cert, Key string }

func standIn[T any](s *standIns, value T) T {
	if !s.used {
		s.build.note("The chart makes random values, keys or timestamps. Fixed ones stand in for them.")
	}
	s.used = true
	return value
}

func (s *standIns) functions() template.FuncMap {
	functions := template.FuncMap{
		"randNumeric": func(count int) (string, error) { return s.characters(render.StandInDigits, count) },
		"randBytes": func(count int) (string, error) {
			text, err := s.characters(render.StandInLetters, count)
			return base64.StdEncoding.EncodeToString([]byte(text)), err
		},
		"randInt": func(low, _ int) int { return standIn(s, low) },
		"shuffle": func(text string) string { return standIn(s, text) },
		"uuidv4":  func() string { return standIn(s, render.StandInDigits[:8]+"-0000-4000-8000-000000000000") },

		"bcrypt":        s.bcrypt,
		"htpasswd":      func(user, password string) string { return user + ":" + s.bcrypt(password) },
		"encryptAES":    s.encrypt,
		"genPrivateKey": func(algorithm string) string { return s.pem("PRIVATE KEY", algorithm) },
		// Sprig's would refuse a stand-in.
		"buildCustomCert": func(cert, key string) (certificate, error) {
			certText, certErr := base64.StdEncoding.DecodeString(cert)
			keyText, keyErr := base64.StdEncoding.DecodeString(key)
			return certificate{string(certText), string(keyText)}, cmp.Or(certErr, keyErr)
		},
	}
	for _, name := range []string{"randAlpha", "randAlphaNum", "randAscii"} {
		functions[name] = func(count int) (string, error) { return s.characters(render.StandInLetters, count) }
	}
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		functions[name] = s.certificate
		functions[name+"WithKey"] = func(subject ...any) certificate {
			return certificate{s.certificate(subject...).Cert, fmt.Sprint(subject[len(subject)-1])}
		}
	}
	// The checksum of a stand-in is one too.
	for _, name := range []string{"sha1sum", "sha256sum", "sha512sum", "adler32sum"} {
		sum := original[func(string) string](name)
		functions[name] = func(text string) string {
			digest := sum(text)
			if s.used && render.HasStandIn(text) {
				return (render.StandInDigits[:6] + digest)[:max(len(digest), len(render.StandInDigits))]
			}
			return digest
		}
	}
	s.addClock(functions)
	return functions
}

func (s *standIns) addClock(functions template.FuncMap) {
	now := func() time.Time { return standIn(s, render.StandInTime) }
	// Sprig takes whatever is no time for the present.
	moment := func(date any) time.Time {
		switch date := date.(type) {
		case time.Time:
			return date
		case int:
			return time.Unix(int64(date), 0)
		case int64:
			return time.Unix(date, 0)
		}
		return now()
	}
	inZone, round := original[func(string, any, string) string]("dateInZone"), original[func(any) string]("durationRound")
	format := func(layout string, date any, zone string) string { return inZone(layout, moment(date), zone) }
	functions["now"], functions["dateInZone"], functions["date_in_zone"] = now, format, format
	functions["date"] = func(layout string, date any) string { return format(layout, date, "UTC") }
	functions["htmlDate"] = func(date any) string { return format(time.DateOnly, date, "UTC") }
	functions["htmlDateInZone"] = func(date any, zone string) string { return format(time.DateOnly, date, zone) }
	functions["toDate"] = func(layout, text string) time.Time {
		date, _ := time.Parse(layout, text) // as in Sprig, what is no date is the zero time
		return date
	}
	functions["mustToDate"] = time.Parse
	functions["ago"] = func(date any) string { return now().Sub(moment(date)).Round(time.Second).String() }
	functions["durationRound"] = func(length any) string {
		if since, ok := length.(time.Time); ok {
			length = int64(now().Sub(since))
		}
		return round(length)
	}
}

func (s *standIns) characters(pattern string, count int) (string, error) {
	if count > maxCount {
		return "", errTooMany
	}
	count = max(count, 0)
	return standIn(s, strings.Repeat(pattern, count/len(pattern)+1)[:count]), nil
}

// derived changes with its inputs, and has too few bits to give a password away.
func (s *standIns) derived(inputs ...any) string {
	sum := sha256.Sum256(fmt.Append(nil, inputs...))
	return standIn(s, fmt.Sprintf("%s%x", render.StandInLetters, sum[:2]))
}

func (s *standIns) bcrypt(password string) string {
	const saltAndHash = 53
	return "$2a$10$" + strings.Repeat(s.derived(password), saltAndHash)[:saltAndHash]
}

func (s *standIns) pem(label string, inputs ...any) string {
	return "-----BEGIN " + label + "-----\n" + s.derived(inputs...) + "\n-----END " + label + "-----\n"
}

func (s *standIns) certificate(subject ...any) certificate {
	return certificate{s.pem("CERTIFICATE", subject...), s.pem("RSA PRIVATE KEY", subject...)}
}

// encrypt has a fixed initialisation vector, so that decryptAES can still undo it.
func (s *standIns) encrypt(password, text string) (string, error) {
	var key [32]byte
	copy(key[:], password)
	block, err := aes.NewCipher(key[:])
	if err != nil || text == "" {
		return "", err
	}
	vector, err := s.characters(render.StandInLetters, aes.BlockSize)
	padding := aes.BlockSize - len(text)%aes.BlockSize
	sealed := append([]byte(text), slices.Repeat([]byte{byte(padding)}, padding)...)
	cipher.NewCBCEncrypter(block, []byte(vector)).CryptBlocks(sealed, sealed)
	return base64.StdEncoding.EncodeToString(append([]byte(vector), sealed...)), err
}
