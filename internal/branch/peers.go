package branch

import (
	"slices"
	"strings"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/render"
)

// Peers are the branches of one server, each of which may be a source of the others.
type Peers struct{ branches []*Branch }

// add comes before any of them is used.
func (p *Peers) add(b *Branch) {
	for _, other := range p.branches {
		other.subscribers = append(other.subscribers, b.peerMoved)
		b.subscribers = append(b.subscribers, other.peerMoved)
	}
	p.branches = append(p.branches, b)
}

// PeerMoved signals that another branch of the server may have.
func (b *Branch) PeerMoved() <-chan struct{} { return b.peerMoved }

// Files gives the commit that a reference stands for, if one of the branches has fetched it.
func (p *Peers) Files(url string, ref render.Ref) (files *filetree.Listing, commit string, found bool) {
	name := render.RepositoryName(url)
	for _, b := range p.branches {
		if !slices.ContainsFunc(b.cache.Origin.URLs, func(own string) bool { return render.RepositoryName(own) == name }) {
			continue
		}
		if commit = b.commitOf(ref); commit != "" {
			if files, err := b.listing(commit); err == nil {
				return files, commit, true
			}
		}
	}
	return nil, "", false
}

// commitOf is empty for a tag or another branch, which the clone does not have.
func (b *Branch) commitOf(ref render.Ref) string {
	switch name := strings.TrimPrefix(ref.String(), "refs/heads/"); {
	case ref.Commit != "":
		return ref.Commit
	case ref.Name == "" && ref.Tag+ref.SemVer != "":
		return ""
	case name == b.git.Branch(), (name == "" || name == "HEAD") && b.git.IsDefault():
		return b.view.Load().Tip
	}
	return ""
}

// listed is the files of the commit that a peer last asked for.
type listed struct {
	commit string
	tree   *lazyTree
	files  *filetree.Listing
}

func (b *Branch) listing(commit string) (_ *filetree.Listing, err error) {
	if last := b.listed.Load(); last != nil && last.commit == commit && !last.tree.failed.Load() {
		return last.files, nil
	}
	next := &listed{commit: commit, tree: b.lazyTree(commit)}
	if next.files, err = filetree.List(next.tree); err == nil {
		b.listed.Store(next)
	}
	return next.files, err
}
