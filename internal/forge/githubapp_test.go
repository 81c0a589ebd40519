package forge

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

// signedByApp checks a JSON Web Token as GitHub says that it does.
func signedByApp(r *http.Request, key *rsa.PublicKey, appID string) bool {
	parts := strings.Split(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), ".")
	if len(parts) != 3 {
		return false
	}
	var claims struct {
		Iss      string
		Iat, Exp int64
	}
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	digest, now := sha256.Sum256([]byte(parts[0]+"."+parts[1])), time.Now().Unix()
	return rsa.VerifyPKCS1v15(key, crypto.SHA256, digest[:], signature) == nil && json.Unmarshal(payload, &claims) == nil &&
		claims.Iss == appID && claims.Iat <= now && now < claims.Exp && claims.Exp <= now+600
}

func TestGitHubApp(t *testing.T) {
	t.Parallel()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	f, issued := fakeGitHub(t), 0
	f.onRequest(func(w http.ResponseWriter, r *http.Request, api http.Handler) {
		switch {
		case !strings.HasPrefix(r.URL.Path, "/api/v3/app/"):
			api.ServeHTTP(w, r)
		case !signedByApp(r, &key.PublicKey, "12"):
			reply(w, http.StatusUnauthorized, `{"message":"A JSON web token could not be decoded"}`)
		case r.Method != http.MethodPost || r.URL.Path != "/api/v3/app/installations/34/access_tokens":
			gitHubNotFound(w, r)
		default:
			// The first is about to expire, and is good for nothing here.
			token, life := goodToken, time.Hour
			if issued++; issued == 1 {
				token, life = "first", 30*time.Second
			}
			reply(w, http.StatusCreated, fmt.Sprintf(`{"token":%q,"expires_at":%q}`, token, time.Now().Add(life).UTC().Format(time.RFC3339)))
		}
	})
	config := f.config()
	api, err := config.API()
	must(t, err)
	config.Token, err = NewGitHubApp(api, 12, 34, append([]byte("\ufeff"), keyPEM...), nil)
	must(t, err)
	first, err := config.Token(t.Context())
	must(t, err)
	equal(t, "first token", first, "first")
	host := connect(t, config)
	host.get(host.publish(draftFrom("intact/web")).Number)
	f.with(func() { equal(t, "tokens issued", issued, 2) })

	errorAs := func(appID, installationID int64) error {
		config.Token, err = NewGitHubApp(api, appID, installationID, keyPEM, nil)
		must(t, err)
		return failure(connect(t, config).Get(t.Context(), 1))
	}
	wantError(t, errorAs(13, 34), ErrCredential, "could not be decoded", "check the app ID")
	wantError(t, errorAs(12, 35), ErrCredential, "no installation 35")
	f.answer(http.StatusTooManyRequests, "{}")
	wantType[*RateLimitError](t, errorAs(12, 34))
	f.Close()
	wantType[*UnreachableError](t, errorAs(12, 34))

	_, err = NewGitHubApp(api, 12, 34, []byte(secret), nil)
	wantError(t, err, nil, ".pem file")
	_, err = NewGitHubApp(api, 12, 0, keyPEM, nil)
	wantError(t, err, nil, "installation ID")
	_, err = NewGitHubApp("", 12, 34, keyPEM, nil)
	wantError(t, err, nil, "API address")
}
