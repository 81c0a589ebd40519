package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
)

const (
	connectTimeout = 45 * time.Second
	branchPrefix   = "refs/heads/"
)

// errDeclined marks a server that answered a connection with a message in place of its branches.
var errDeclined = errors.New("declined")

// remote is a repository behind git's wire protocol, which includes a bare one on this machine. It drives
// go-git's transports directly, since only then is it known how far a failed push had got.
type remote struct {
	location
}

// dial opens a session and reads what the remote has, which is nil for an empty repository.
func dial[S transport.Session](ctx context.Context, r remote, open func(transport.Transport, *transport.Endpoint, transport.AuthMethod) (S, error)) (S, *packp.AdvRefs, error) {
	type greeting struct {
		session S
		refs    *packp.AdvRefs
		err     error
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	// An SSH handshake ignores the context, so it runs aside and cleans up after itself if nobody waited.
	answer := make(chan greeting)
	go func() {
		var g greeting
		g.session, g.err = openSession(r, open)
		if g.err == nil {
			g.refs, g.err = g.session.AdvertisedReferencesContext(ctx)
			if errors.Is(g.err, transport.ErrEmptyRemoteRepository) {
				g.refs, g.err = packp.NewAdvRefs(), nil
			}
			if g.err != nil {
				_ = g.session.Close()
			}
		}
		select {
		case answer <- g:
		case <-ctx.Done():
			if g.err == nil {
				_ = g.session.Close()
			}
		}
	}()
	var g greeting
	select {
	case g = <-answer:
	case <-ctx.Done():
		g.err = ctx.Err()
	}
	if g.err != nil {
		return g.session, nil, r.explainDial(ctx, g.err)
	}
	return g.session, g.refs, nil
}

func openSession[S transport.Session](r remote, open func(transport.Transport, *transport.Endpoint, transport.AuthMethod) (S, error)) (session S, err error) {
	endpoint := r.endpoint // a redirect rewrites it
	protocol, err := client.NewClient(&endpoint)
	if err != nil {
		return session, err
	}
	var auth transport.AuthMethod
	switch {
	case endpoint.Protocol == "ssh":
		keys := newSSHAuth(endpoint, r.password)
		defer keys.close()
		auth = keys
	case r.user != "" || r.password != "":
		auth = &githttp.BasicAuth{Username: r.user, Password: r.password}
	}
	return open(protocol, &endpoint, auth)
}

func (r remote) explainDial(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return &UnreachableError{r.display, ctx.Err()}
	}
	words := r.readable(err.Error())
	if page := strings.Index(words, "<"); page > 0 && strings.Contains(strings.ToLower(words), "<html") {
		words = words[:page]
	}
	words = strings.TrimRight(words, ": \n")
	_, unexpected := errors.AsType[*packp.ErrUnexpectedData](err)
	_, errorLine := errors.AsType[*pktline.ErrorLine](err)
	stderr, spoke := strings.CutPrefix(words, "unknown error: ")
	switch {
	case errors.Is(err, transport.ErrAuthenticationRequired) && r.user == "" && r.password == "":
		return failure(ErrAuthentication, "%s needs authentication, or does not exist: put credentials in the URL, as in https://user:token@host/path, or use its SSH address", r.display)
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed):
		return failure(ErrAuthentication, "authentication to %s failed (%s): check that the token is current and may read and write the repository", r.display, words)
	case strings.Contains(words, "ssh: unable to authenticate"):
		return failure(ErrAuthentication, "authentication to %s failed: it accepted no SSH key from the agent or ~/.ssh; load the right one with ssh-add", r.display)
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return failure(ErrNotRepository, "%s is not a git repository, or is hidden from these credentials: check the address", r.display)
	case r.endpoint.Protocol != "file" && (unexpected || errors.Is(err, pktline.ErrInvalidPktLen)):
		return failure(ErrNotRepository, "%s did not answer as a SHA-1 git repository does: use the address that `git clone` takes", r.display)
	case spoke || errorLine:
		return failure(errDeclined, "%s answered: %s", r.display, stderr)
	}
	if hint := hostKeyHint(err, r.endpoint); hint != "" {
		words = hint
	}
	return &UnreachableError{r.display, errors.New(words)}
}

func (r remote) connect(ctx context.Context) (connection, error) {
	session, refs, err := dial(ctx, r, transport.Transport.NewUploadPackSession)
	if err != nil {
		return nil, err
	}
	return &remoteConnection{r, session, refs}, nil
}

type remoteConnection struct {
	remote  remote
	session transport.UploadPackSession
	refs    *packp.AdvRefs
}

func (c *remoteConnection) close() { _ = c.session.Close() }

func (c *remoteConnection) listing() listing {
	list := listing{branches: map[string]plumbing.Hash{}}
	for name, hash := range c.refs.References {
		if branch, ok := strings.CutPrefix(name, branchPrefix); ok {
			list.branches[branch] = hash
		}
	}
	for _, symref := range c.refs.Capabilities.Get(capability.SymRef) {
		if branch, ok := strings.CutPrefix(symref, "HEAD:"+branchPrefix); ok {
			list.head = branch
		}
	}
	list.detached = list.head == "" && c.refs.Head != nil && len(list.branches) != 1
	return list
}

func (c *remoteConnection) download(ctx context.Context, want plumbing.Hash, have []plumbing.Hash, pack io.Writer) error {
	request := packp.NewUploadPackRequestFromCapabilities(c.refs.Capabilities)
	request.Wants, request.Haves = []plumbing.Hash{want}, have
	if c.refs.Capabilities.Supports(capability.NoProgress) {
		_ = request.Capabilities.Set(capability.NoProgress)
	}
	response, err := c.session.UploadPack(ctx, request)
	if err != nil {
		return c.remote.scrubbed(ctx, err)
	}
	var stream io.Reader = response
	switch {
	case request.Capabilities.Supports(capability.Sideband64k):
		stream = sideband.NewDemuxer(sideband.Sideband64k, response)
	case request.Capabilities.Supports(capability.Sideband):
		stream = sideband.NewDemuxer(sideband.Sideband, response)
	}
	_, err = io.Copy(pack, stream)
	if err != nil {
		// Closing waits for a local git, which cannot end while the rest of its pack is unread.
		_, _ = io.Copy(io.Discard, response)
		err = c.remote.scrubbed(ctx, err)
	}
	_ = response.Close()
	return err
}

func (r remote) push(ctx context.Context, branch string, out outgoing) error {
	session, refs, err := dial(ctx, r, transport.Transport.NewReceivePackSession)
	if _, unreachable := errors.AsType[*UnreachableError](err); unreachable {
		return err
	} else if err != nil {
		return &RefusedError{Words: err.Error()}
	}
	defer session.Close()
	switch at, exists := refs.References[branchPrefix+branch]; {
	case !exists:
		return &RefusedError{Words: fmt.Sprintf("%s no longer has the branch %q", r.display, branch)}
	case at == out.commit:
		return nil
	case at != out.parent:
		return branchMoved(branch, at, out.parent)
	}

	var said tail
	request := packp.NewReferenceUpdateRequestFromCapabilities(refs.Capabilities)
	// The remote checks Old again under its own lock, which is what makes the push a compare-and-swap.
	request.Commands = []*packp.Command{{Name: plumbing.NewBranchReferenceName(branch), Old: out.parent, New: out.commit}}
	request.Packfile = io.NopCloser(bytes.NewReader(out.pack))
	if refs.Capabilities.Supports(capability.Sideband64k) {
		_ = request.Capabilities.Set(capability.Sideband64k)
		request.Progress = &said
	}
	report, err := session.ReceivePack(ctx, request)
	if report != nil {
		reason := "unpacking failed: " + report.UnpackStatus
		if report.UnpackStatus == "ok" && len(report.CommandStatuses) == 1 {
			reason = report.CommandStatuses[0].Status
		}
		if reason == "ok" {
			return nil
		}
		if report.Error() != nil {
			return &RefusedError{Words: r.readable(string(said) + "\n" + reason)}
		}
	}
	if err == nil {
		err = errors.New("it sent no result")
	}
	if words, refused := httpRefusal(err); refused {
		return &RefusedError{Words: r.readable(words)}
	}
	return fmt.Errorf("the outcome of the push to %s is not known: %w", r.display, r.scrubbed(ctx, err))
}

// httpRefusal recognises a status that says the request was not carried out.
func httpRefusal(err error) (words string, refused bool) {
	if errors.Is(err, transport.ErrAuthenticationRequired) || errors.Is(err, transport.ErrAuthorizationFailed) || errors.Is(err, transport.ErrRepositoryNotFound) {
		return err.Error(), true
	}
	if unexpected, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		err = unexpected.Err
	}
	if answer, ok := errors.AsType[*githttp.Err](err); ok {
		switch answer.StatusCode() {
		case http.StatusMethodNotAllowed, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
			return answer.Response.Status + "\n" + answer.Reason, true
		}
	}
	return "", false
}

// tail keeps the end of what a hook prints, however much that is.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const keep = 64 << 10
	if *t = append(*t, p...); len(*t) > 2*keep {
		*t = bytes.Clone((*t)[len(*t)-keep:])
	}
	return len(p), nil
}
