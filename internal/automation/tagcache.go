package automation

import (
	"context"
	"sync"
	"time"

	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/store"
)

// Image is what is known of an image repository. Its tags must not be changed.
type Image struct {
	Tags []policy.Tag
	// ListedAt is zero until the registry has given the tags.
	ListedAt time.Time
	// Error is why the last scan failed. Tags are then from the one before.
	Error    string
	revision int64
}

// tagCache keeps the tags from Postgres in memory, for as long as their revision is current.
type tagCache struct {
	store *store.Store
	mu    sync.Mutex
	known map[string]Image
}

func (c *tagCache) images(ctx context.Context, repositories []string) (map[string]Image, error) {
	rows, err := c.store.ImageRepositories(ctx, repositories)
	if err != nil {
		return nil, err
	}
	images := make(map[string]Image, len(rows))
	for _, row := range rows {
		c.mu.Lock()
		image := c.known[row.Name]
		c.mu.Unlock()
		if image.revision != row.Revision {
			stored, err := c.store.ImageTags(ctx, row.Name)
			if err != nil {
				return nil, err
			}
			image = Image{Tags: make([]policy.Tag, len(stored)), revision: row.Revision}
			for i, tag := range stored {
				image.Tags[i] = policy.Tag(tag)
			}
			c.mu.Lock()
			c.known[row.Name] = image
			c.mu.Unlock()
		}
		image.Error = row.Error
		if row.ListedAt != nil {
			image.ListedAt = *row.ListedAt
		}
		images[row.Name] = image
	}
	return images, nil
}

func (c *tagCache) image(ctx context.Context, repository string) (Image, error) {
	images, err := c.images(ctx, []string{repository})
	return images[repository], err
}
