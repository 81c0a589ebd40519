package forge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/bradleyfalzon/ghinstallation/v2"
)

// NewGitHubApp returns a source of an app's installation tokens, for Config.Token and for git over HTTPS. A token
// is kept until a minute before it expires. apiURL comes from Config.API, and client may be nil. It makes no
// network call.
func NewGitHubApp(apiURL string, appID, installationID int64, privateKeyPEM []byte, client *http.Client) (token func(context.Context) (string, error), err error) {
	api, err := parseAPIURL(apiURL)
	if err != nil {
		return nil, err
	}
	api = withAPIPath(GitHub, api, "/api/v3")
	if appID <= 0 || installationID <= 0 {
		return nil, errors.New("a GitHub App needs its app ID and its installation ID")
	}
	client = newClient(client, api, nil, "check the app ID, that the private key is one of that app's, and this machine's clock")
	installation, err := ghinstallation.New(client.Transport, appID, installationID, bytes.TrimPrefix(privateKeyPEM, []byte("\ufeff")))
	if err != nil {
		return nil, fmt.Errorf("the GitHub App's key is not usable (%w): give the .pem file from the app's settings", err)
	}
	installation.BaseURL = api.String()
	return func(ctx context.Context) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, client.Timeout)
		defer cancel()
		token, err := installation.Token(ctx)
		if failed, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && failed.RootCause != nil {
			err = failed.RootCause
		} else if ok {
			_ = failed.Response.Body.Close()
		}
		if errors.Is(err, ErrNotFound) {
			err = &credentialError{fmt.Sprintf("%s knows no installation %d of it: install the app on the repository, and take the ID from the end of that page's address", api, installationID)}
		}
		if err != nil {
			return "", fmt.Errorf("GitHub App %d: %w", appID, err)
		}
		return token, nil
	}, nil
}
