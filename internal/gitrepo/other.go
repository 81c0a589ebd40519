package gitrepo

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/intact/intact/internal/netguard"
)

// Other is a repository that a manifest names. Its address is not trusted: it is never a path or a program.
type Other struct{ remote remote }

// remoteHelper matches addresses such as ext::command, which would pass for the scp style.
var remoteHelper = regexp.MustCompile(`^[\w+.-]+::`)

// OtherAt checks an address, and takes the credentials of a configured repository with the same protocol, host and port.
func OtherAt(address string, configured []Config, guard netguard.Guard) (*Other, error) {
	where, err := locateOnNetwork(address)
	if err != nil {
		return nil, err
	}
	var own location
	var access Access
	for _, config := range configured {
		at, err := locateOnNetwork(config.Location)
		if err == nil && at.origin() == where.origin() && (own.display == "" || at.repositoryPath() == where.repositoryPath()) {
			own, access = at, config.Access
		}
	}
	if where.password == "" {
		where.user, where.password = cmp.Or(own.user, where.user), own.password
	} else {
		access.Username, access.Token = "", nil
	}
	if err := access.check(where.endpoint.Protocol); err != nil {
		return nil, err
	}
	client, err := access.HTTPClient()
	if err != nil {
		return nil, err
	}
	client.Transport = guard.Transport(client.Transport.(*http.Transport))
	return &Other{remote{where, access, githttp.NewClient(client), defaultStallTimeout, &guard}}, nil
}

func locateOnNetwork(address string) (location, error) {
	address = strings.TrimSpace(address)
	endpoint, err := transport.NewEndpoint(address)
	if remoteHelper.MatchString(address) || err == nil && (endpoint.Protocol == "file" || endpoint.Protocol == "git") {
		return location{}, errors.New("only https, http and ssh addresses are fetched")
	}
	return locateURL(context.Background(), address) // only a path needs the context
}

// Origin is the protocol, host and port.
func (o *Other) Origin() string { return o.remote.origin() }

func (l location) origin() string {
	return strings.ToLower((&transport.Endpoint{Protocol: l.endpoint.Protocol, Host: l.endpoint.Host, Port: l.endpoint.Port}).String())
}

func (l location) repositoryPath() string {
	return strings.TrimSuffix(strings.Trim(l.endpoint.Path, "/"), ".git")
}

// Session is good for listing references, and for one Read.
type Session struct{ conn *remoteConnection }

// Connect asks what the repository has. Its errors are those of [Open], or netguard.ErrForbidden.
func (o *Other) Connect(ctx context.Context) (*Session, error) {
	conn, err := o.remote.uploadSession(ctx)
	if err != nil {
		return nil, err
	}
	return &Session{conn}, nil
}

// Close ends the session.
func (s *Session) Close() { s.conn.close() }

// Refs maps HEAD and the full name of each reference to its commit.
func (s *Session) Refs() map[string]string {
	refs := map[string]string{}
	for name, hash := range s.conn.refs.References {
		refs[name] = cmp.Or(s.conn.refs.Peeled[name], hash).String()
	}
	if head := s.conn.refs.Head; head != nil {
		refs["HEAD"] = head.String()
	}
	return refs
}

// Read downloads a commit into a temporary folder, which lasts while use runs. A download of more than
// limit bytes is ErrTooLarge, and a commit that the repository lacks is ErrNoCommit.
func (s *Session) Read(ctx context.Context, commit string, limit int, use func(*Snapshot) error) error {
	hash, err := parseHash(commit)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "intact-git-")
	if err != nil {
		return failure(ErrClone, "there is no temporary folder to fetch into: %v", err)
	}
	defer os.RemoveAll(dir)
	c, err := openClone(filepath.Join(dir, "clone"))
	if err != nil {
		return err
	}
	noCommit := failure(ErrNoCommit, "the repository has no commit %s", commit)
	request := s.requestFor(hash)
	if len(request.Wants) == 0 {
		return noCommit
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	received := 0
	count := sizeWriter(func(size int) {
		if received += size; received > limit {
			cancel(failure(ErrTooLarge, "the download is larger than the limit of %d MiB", limit>>20))
		}
	})
	err = c.addPack(func(w io.Writer) error { return s.conn.receive(ctx, request, io.MultiWriter(w, count)) })
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && strings.Contains(err.Error(), "not our ref"), err == nil && !c.has(hash):
		return noCommit
	case err != nil:
		return &UnreachableError{s.conn.remote.display, err}
	}
	snapshot, err := (&Repository{clone: c}).Snapshot(commit)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	return use(snapshot)
}

// requestFor asks for a commit without its history, or for everything if the server gives only what it lists.
func (s *Session) requestFor(commit plumbing.Hash) *packp.UploadPackRequest {
	refs := s.conn.refs
	request := packp.NewUploadPackRequestFromCapabilities(refs.Capabilities)
	want, allowed := commit, refs.Capabilities.Supports(capability.AllowReachableSHA1InWant) || refs.Head != nil && *refs.Head == commit
	tips := map[plumbing.Hash]bool{}
	for name, hash := range refs.References {
		if cmp.Or(refs.Peeled[name], hash) == commit {
			want, allowed = hash, true
		}
		if strings.HasPrefix(name, branchPrefix) || strings.HasPrefix(name, "refs/tags/") {
			tips[hash] = true
		}
	}
	if !allowed {
		request.Wants = slices.Collect(maps.Keys(tips))
		return request
	}
	if request.Wants = []plumbing.Hash{want}; refs.Capabilities.Supports(capability.Shallow) {
		_ = request.Capabilities.Set(capability.Shallow)
		request.Depth = packp.DepthCommits(1)
	}
	return request
}
