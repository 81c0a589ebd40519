package live

import (
	"context"
	"fmt"

	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/snapshot"
	"github.com/intact/intact/store"
)

func (t *Tracker) save(ctx context.Context, source store.LiveSource, objects drift.Live) error {
	encoded, err := t.encode(ctx, objects)
	if err != nil {
		return err
	}
	return t.store.SaveLive(ctx, t.changes.Repository().ID, source, encoded)
}

// encode leaves out what the tip shows to be secret.
func (t *Tracker) encode(ctx context.Context, objects drift.Live) (encoded []byte, err error) {
	err = t.changes.WithSnapshot(ctx, t.changes.View(), func(s *snapshot.Snapshot) error {
		kept, err := drift.Conceal(ctx, s, objects)
		encoded = kept.Encode()
		return err
	})
	return encoded, err
}

func (t *Tracker) load(ctx context.Context, source store.LiveSource) (drift.Live, error) {
	encoded, err := t.store.LiveObjects(ctx, t.changes.Repository().ID, source)
	if err != nil {
		return drift.Live{}, err
	}
	objects, err := drift.ParseExport(encoded)
	if err != nil {
		return drift.Live{}, fmt.Errorf("read what was stored of %s: %w", source.Name, err)
	}
	return objects, nil
}

// concealStored rewrites the sources that were stored with only their Secrets hidden.
func (t *Tracker) concealStored(ctx context.Context) error {
	sources, err := t.store.LiveSources(ctx, t.changes.Repository().ID)
	if err != nil {
		return err
	}
	for _, source := range sources {
		objects, err := t.load(ctx, source)
		if err != nil {
			return err
		}
		if objects.IsConcealed() {
			continue
		}
		encoded, err := t.encode(ctx, objects)
		if err != nil {
			return err
		}
		if err := t.store.ReplaceLiveObjects(ctx, t.changes.Repository().ID, source, encoded); err != nil {
			return err
		}
	}
	return nil
}
