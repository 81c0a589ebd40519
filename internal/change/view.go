package change

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/yamlsrc"
)

// View is the repository as last fetched. It does not change once returned.
type View struct {
	Tip string
	// Index is nil until the first fetch has been read. Once the tip is rendered, it follows the rendered ImagePolicy objects.
	Index     *manifest.Index
	written   *manifest.Index
	FetchedAt time.Time
	// FetchError is why the latest fetch failed; the rest is then from the one before.
	FetchError error
}

// View returns the repository as last fetched, without waiting.
func (s *Service) View() View { return s.view.Load().with(s.LastRendering()) }

// Refresh fetches the branch and indexes its tip.
func (s *Service) Refresh(ctx context.Context) (View, error) {
	if err := s.refreshing.enter(ctx); err != nil {
		return s.View(), err
	}
	defer s.refreshing.leave()
	view := *s.view.Load()
	before := view
	fetched, err := s.fetch(ctx, view)
	switch {
	case err == nil:
		view = fetched
	case ctx.Err() == nil:
		view.FetchError = err
	}
	s.view.Store(&view)
	if err == nil && (view.Tip != before.Tip || before.FetchError != nil) {
		s.stir()
	}
	return view.with(s.LastRendering()), err
}

// viewAfter returns a view that has commit, which another replica may have seen
// first. Failing that, it is the latest to be had.
func (s *Service) viewAfter(ctx context.Context, commit string) View {
	view := s.View()
	if seen, err := s.git.Contains(view.Tip, commit, ""); err == nil && !seen {
		view, _ = s.Refresh(ctx)
	}
	return view
}

func (s *Service) fetch(ctx context.Context, known View) (View, error) {
	tip, err := s.git.Fetch(ctx)
	if err != nil {
		return View{}, err
	}
	view := View{Tip: tip, Index: known.Index, written: known.written, FetchedAt: time.Now()}
	if tip == known.Tip {
		return view, nil
	}
	tree, err := s.tree(tip)
	if err != nil {
		return View{}, err
	}
	defer tree.Close()
	view.Index, err = s.indexer.Index(ctx, tree)
	view.written = view.Index
	return view, err
}

// ReadMasked returns a manifest as it is in view, with the values of Secrets hidden.
func (s *Service) ReadMasked(view View, path string) (text []byte, masked bool, err error) {
	if err := requireManifest(view, path); err != nil {
		return nil, false, err
	}
	source, err := s.readAt(view.Tip, path)
	if err != nil {
		return nil, false, err
	}
	text, masked = diff.Mask(source)
	return text, masked, nil
}

func requireManifest(view View, path string) error {
	if view.Index == nil {
		return ErrNotReady
	}
	if !view.Index.IsManifest(path) {
		return &manifest.Error{Reason: manifest.ReasonNotFound, File: path, Message: "there is no such manifest on this branch"}
	}
	return nil
}

// readAt returns a file that is expected to exist in a commit.
func (s *Service) readAt(commit, path string) ([]byte, error) {
	tree, err := s.tree(commit)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	content, err := tree.readIfExists(path)
	if err == nil && content == nil {
		return nil, &manifest.Error{Reason: manifest.ReasonNotFound, File: path, Message: fmt.Sprintf("there is no such file in commit %.7s", commit)}
	}
	return content, err
}

// commitTree presents a commit as a [manifest.Tree].
type commitTree struct {
	*gitrepo.Snapshot
}

func (s *Service) tree(commit string) (commitTree, error) {
	snapshot, err := s.git.Snapshot(commit)
	if errors.Is(err, gitrepo.ErrNoCommit) {
		err = refusal("", 0, fmt.Sprintf("commit %.7s is no longer in the repository; its history may have been rewritten", commit))
	}
	return commitTree{snapshot}, err
}

func (t commitTree) Files() ([]manifest.File, error) {
	entries, err := t.Snapshot.Files()
	files := make([]manifest.File, len(entries))
	for i, entry := range entries {
		files[i] = manifest.File{Path: entry.Path, Version: entry.Blob}
	}
	return files, err
}

func (t commitTree) Read(path string) ([]byte, error) {
	content, err := t.Snapshot.Read(path, yamlsrc.MaxFileSize)
	if errors.Is(err, gitrepo.ErrTooLarge) {
		return nil, manifest.ErrTooLarge
	}
	return content, err
}

func (t commitTree) readIfExists(path string) ([]byte, error) {
	content, err := t.Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case errors.Is(err, manifest.ErrTooLarge):
		return nil, refusal(path, 0, err.Error())
	}
	return content, err
}
