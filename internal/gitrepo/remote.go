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
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/intact/intact/internal/netguard"
)

const branchPrefix = "refs/heads/"

// remote is a repository behind git's wire protocol, which includes a bare one on this machine. It drives
// go-git's transports directly, since only then is it known how far a failed push had got.
type remote struct {
	location
	access Access
	http   transport.Transport
	// stallTimeout is as in [Config].
	stallTimeout time.Duration
	// guard is set for an [Other].
	guard *netguard.Guard
}

func remoteAt(where location, access Access, stallTimeout time.Duration) (remote, error) {
	if err := access.check(where.endpoint.Protocol); err != nil {
		return remote{}, err
	}
	client, err := access.HTTPClient()
	if err != nil {
		return remote{}, err
	}
	return remote{where, access, githttp.NewClient(client), stallTimeout, nil}, nil
}

func (r remote) connect(ctx context.Context) (connection, error) {
	conn, err := r.uploadSession(ctx)
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func (r remote) uploadSession(ctx context.Context) (*remoteConnection, error) {
	r, err := r.withToken(ctx)
	if err != nil {
		return nil, err
	}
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
	return c.receive(ctx, request, pack)
}

func (c *remoteConnection) receive(ctx context.Context, request *packp.UploadPackRequest, pack io.Writer) error {
	ctx, stall, stop := detectStall(ctx, c.remote.stallTimeout)
	defer stop()
	response, err := c.session.UploadPack(ctx, request)
	if err != nil {
		return c.remote.sanitizeError(ctx, err)
	}
	stream := io.TeeReader(response, stall.received())
	if request.Capabilities.Supports(capability.Sideband64k) || request.Capabilities.Supports(capability.Sideband) {
		// The two kinds differ only in how large a packet may be.
		demuxer := sideband.NewDemuxer(sideband.Sideband64k, stream)
		demuxer.Progress, stream = stall.messages(), demuxer
	}
	_, err = io.Copy(pack, stream)
	if err != nil {
		// Closing waits for a local git, which cannot end while the rest of its pack is unread.
		_, _ = io.Copy(io.Discard, response)
		err = c.remote.sanitizeError(ctx, err)
	}
	_ = response.Close()
	return err
}

// refUpdate moves a branch from one commit to another. The zero hash stands for no branch.
type refUpdate struct {
	branch   string
	from, to plumbing.Hash
	pack     []byte
	// side marks a branch that is Intact's to create and delete.
	side bool
}

func (r remote) push(ctx context.Context, branch string, out packedCommit) error {
	return r.update(ctx, refUpdate{branch: branch, from: out.parent, to: out.commit, pack: out.pack})
}

// pushStartError turns the failure to start a push into a refusal, unless the remote was unreachable.
func pushStartError(err error) error {
	if _, unreachable := errors.AsType[*UnreachableError](err); unreachable {
		return err
	}
	return &RefusedError{Message: err.Error(), Denied: true}
}

func (r remote) update(ctx context.Context, u refUpdate) error {
	r, err := r.withToken(ctx)
	if err != nil {
		return pushStartError(err)
	}
	session, refs, err := dial(ctx, r, transport.Transport.NewReceivePackSession)
	if err != nil {
		return pushStartError(err)
	}
	// Ending a session can block, on a peer that has stopped reading or on a hook that still runs.
	sent := make(chan error, 1)
	go func() {
		err := r.send(ctx, session, refs, u)
		_ = session.Close()
		sent <- err
	}()
	select {
	case err := <-sent:
		return err
	case <-ctx.Done():
		return r.unknownOutcome(context.Cause(ctx))
	}
}

func (r remote) send(ctx context.Context, session transport.ReceivePackSession, refs *packp.AdvRefs, u refUpdate) error {
	switch at, exists := refs.References[branchPrefix+u.branch]; {
	case at == u.to:
		return nil
	case !exists && !u.side:
		return &RefusedError{Message: fmt.Sprintf("%s no longer has the branch %q", r.display, u.branch)}
	case at != u.from:
		return branchMoved(u.branch, at, u.from)
	}

	var hookOutput tailBuffer
	request := packp.NewReferenceUpdateRequestFromCapabilities(refs.Capabilities)
	// The remote checks Old again under its own lock, which is what makes the push a compare-and-swap.
	request.Commands = []*packp.Command{{Name: plumbing.NewBranchReferenceName(u.branch), Old: u.from, New: u.to}}
	if !u.to.IsZero() {
		request.Packfile = io.NopCloser(bytes.NewReader(u.pack))
	}
	if refs.Capabilities.Supports(capability.Sideband64k) {
		_ = request.Capabilities.Set(capability.Sideband64k)
		request.Progress = &hookOutput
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
			return &RefusedError{Message: r.sanitize(string(hookOutput) + "\n" + reason)}
		}
	}
	if err == nil {
		err = errors.New("it sent no result")
	}
	if message, refused := httpRefusal(err); refused {
		return &RefusedError{Message: r.sanitize(message), Denied: isDenial(err)}
	}
	return r.unknownOutcome(r.sanitizeError(ctx, err))
}

func (r remote) unknownOutcome(cause error) error {
	return fmt.Errorf("the outcome of the push to %s is not known: %w", r.display, cause)
}

func isDenial(err error) bool {
	return errors.Is(err, transport.ErrAuthenticationRequired) || errors.Is(err, transport.ErrAuthorizationFailed) || errors.Is(err, transport.ErrRepositoryNotFound)
}

// httpRefusal recognises a status that says the request was not carried out.
func httpRefusal(err error) (message string, refused bool) {
	if isDenial(err) {
		return err.Error(), true
	}
	if response, ok := httpStatusError(err); ok {
		switch response.StatusCode() {
		case http.StatusMethodNotAllowed, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
			return response.Response.Status + "\n" + response.Reason, true
		}
	}
	return "", false
}

// httpStatusError finds a status for which go-git has no error of its own.
func httpStatusError(err error) (*githttp.Err, bool) {
	if unexpected, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		err = unexpected.Err
	}
	return errors.AsType[*githttp.Err](err)
}

// tailBuffer keeps the end of what a hook prints, however much that is.
type tailBuffer []byte

func (t *tailBuffer) Write(p []byte) (int, error) {
	const keep = 64 << 10
	if *t = append(*t, p...); len(*t) > 2*keep {
		*t = bytes.Clone((*t)[len(*t)-keep:])
	}
	return len(p), nil
}
