package change

import (
	"context"
	"errors"

	"github.com/intact/intact/internal/branch"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/internal/repair"
	"github.com/intact/intact/store"
)

// maxOtherDamageSize bounds the versions that are read for one commit's files.
const maxOtherDamageSize = 64 << 20

// DamagedFiles gives the files that a commit changed their version in a view, and their other damage.
func (s *Service) DamagedFiles(ctx context.Context, view branch.View, commit string, changed []model.FileChange) (files []repair.File, err error) {
	err = s.withInput(ctx, Actor{}, view, op.Request{}, func(in plan.Input) (err error) {
		files, err = op.DamagedFiles(ctx, in.Input, commit, changed)
		return err
	})
	return files, err
}

func (p *pastVersions) OtherDamage(ctx context.Context, commit string, files []model.FileChange) (earlier, later map[string][]model.FileChange, err error) {
	return p.service.OtherDamage(ctx, commit, files)
}

// OtherDamage returns what the indexed damaging commits around one did to each of its files, by path and newest first.
func (s *Service) OtherDamage(ctx context.Context, commit string, files []model.FileChange) (earlier, later map[string][]model.FileChange, err error) {
	var wanted []store.DamagedFile
	for _, file := range files {
		if file.Before != nil && file.After != nil {
			wanted = append(wanted, store.DamagedFile{Path: file.Path, Objects: repair.ObjectsKey(file.Before)})
		}
	}
	related, err := s.store.RelatedDamage(ctx, s.repository.ID, commit, wanted)
	if err != nil || len(related) == 0 {
		return nil, nil, err
	}
	past := &pastVersions{service: s, trees: map[string]branch.Tree{}}
	defer past.close()
	earlier, later = map[string][]model.FileChange{}, map[string][]model.FileChange{}
	size := 0
	for _, other := range related {
		damage, err := past.damageTo(commit, other)
		if err != nil {
			return nil, nil, err
		}
		switch size += len(damage.Before) + len(damage.After); {
		case size > maxOtherDamageSize:
			return earlier, later, nil
		case damage.Before == nil || damage.After == nil:
		case other.Later:
			later[other.Of] = append(later[other.Of], damage)
		default:
			earlier[other.Of] = append(earlier[other.Of], damage)
		}
	}
	return earlier, later, nil
}

// damageTo reads what another commit did to a file of commit. It is empty for a mere namesake in another folder.
func (p *pastVersions) damageTo(commit string, other store.RelatedDamage) (damage model.FileChange, err error) {
	// A rename leaves no commit with both names.
	if other.Path != other.Of {
		here, hereErr := p.Has(commit, other.Path)
		there, thereErr := p.Has(other.Hash, other.Of)
		if err := errors.Join(hereErr, thereErr); err != nil || here || there {
			return damage, err
		}
	}
	info, err := p.service.git.Commit(other.Hash)
	if err != nil || len(info.Parents) == 0 {
		return damage, err
	}
	before, beforeErr := p.Read(info.Parents[0], other.Path)
	after, afterErr := p.Read(other.Hash, other.Path)
	return model.FileChange{Path: other.Path, Before: before, After: after}, errors.Join(beforeErr, afterErr)
}
