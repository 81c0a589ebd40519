package change

import (
	"context"
	"slices"
	"sync"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/store"
)

// Reader is the repository as one person may see it. A file is seen whole or
// not at all, since every preview shows whole files. A Reader is for one request.
type Reader struct {
	service *Service
	actor   Actor
	area    access.Area

	mu   sync.Mutex
	part *manifest.Index
}

// Reader returns what an actor may see.
func (s *Service) Reader(actor Actor) *Reader {
	return &Reader{service: s, actor: actor, area: s.area(actor, access.Viewer)}
}

// SeesAll reports whether nothing of the repository is hidden.
func (r *Reader) SeesAll() bool { return r.area.Whole() }

// Sees reports whether all of some files may be read, and there is at least one.
func (r *Reader) Sees(files ...string) bool {
	index := r.service.View().Index
	return r.SeesAll() || index != nil && len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool { return !r.sees(index, file) })
}

func (r *Reader) sees(index *manifest.Index, file string) bool {
	// The settings hold the rules that bind everyone, and the locks of files that cannot carry their own.
	if r.SeesAll() || file == manifest.SettingsFile && !r.area.Empty() {
		return true
	}
	return !slices.ContainsFunc(index.Places(file), func(place manifest.Place) bool { return !r.area.Covers(place) })
}

// View is [Service.View] without the files that are hidden.
func (r *Reader) View() View { return r.narrow(r.service.View()) }

// ViewAt returns a view for reading files as they were in a commit, given by its full hash.
func (r *Reader) ViewAt(ctx context.Context, commit string) (View, error) {
	if !fullHash.MatchString(commit) {
		return View{}, errNoBase
	}
	view := r.narrow(r.service.viewAfter(ctx, commit))
	view.Tip = commit
	return view, nil
}

func (r *Reader) narrow(view View) View {
	if r.SeesAll() || view.Index == nil {
		return view
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if whole := view.Index; r.part == nil || r.part.Whole() != whole {
		r.part = whole.Only(func(file string) bool { return r.sees(whole, file) })
	}
	view.Index = r.part
	return view
}

// Change is [Service.Change] for a change that is the actor's own, or of files that they see.
func (r *Reader) Change(ctx context.Context, id string) (Change, error) {
	c, err := r.service.Change(ctx, id)
	if err == nil && !r.Sees(c.Files...) && (r.area.Empty() || !slices.Contains(c.Authors, r.actor.ID)) {
		return Change{}, r.service.Refuse(ctx, r.actor, r.actor.Forbidden(access.Viewer, "see every file of change "+c.ID))
	}
	return c, err
}

// Inbox is [Service.Inbox] without the offers to hidden files.
func (r *Reader) Inbox(ctx context.Context) ([]Offer, error) {
	offers, err := r.service.Inbox(ctx)
	return slices.DeleteFunc(offers, func(offer Offer) bool { return !r.Sees(offer.Files...) }), err
}

// Pending is [Service.Pending] without the changes to hidden files.
func (r *Reader) Pending(ctx context.Context) ([]Pending, error) {
	pending, err := r.service.Pending(ctx)
	return slices.DeleteFunc(pending, func(p Pending) bool { return !r.Sees(p.Files...) }), err
}

// VisibleEvents returns the part of the audit log that an actor may see. It is nil for
// a viewer of the whole server, who alone sees sign-ins, tokens and former repositories.
func VisibleEvents(actor Actor, repositories []*Service) []store.EventScope {
	if actor.Rights.Everywhere(access.Viewer) {
		return nil
	}
	scopes := []store.EventScope{}
	for _, s := range repositories {
		switch r := s.Reader(actor); {
		case r.SeesAll():
			scopes = append(scopes, store.EventScope{RepositoryID: s.repository.ID})
		case !r.area.Empty() && r.View().Index != nil:
			scopes = append(scopes, store.EventScope{RepositoryID: s.repository.ID, Files: r.View().Index.Paths()})
		}
	}
	return scopes
}

// SeesEvent reports whether an event is among [VisibleEvents].
func (r *Reader) SeesEvent(event store.Event) bool {
	return r.actor.Rights.Everywhere(access.Viewer) || event.RepositoryID == r.service.repository.ID && r.Sees(event.Files...)
}
