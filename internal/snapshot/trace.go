package snapshot

import (
	"context"

	"github.com/intact/intact/internal/dialect"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/trace"
	"github.com/intact/intact/internal/yamlnav"
)

// trace renders a root again with tokens in its files. It is empty if the tokens break the build.
func (c *Cache) trace(ctx context.Context, files *filetree.Listing, in *render.Inputs, built *Rendering) (*trace.Trace, error) {
	if known, ok := c.traces.Get(built.key); ok {
		return known, nil
	}
	tracer := trace.New(built.Index().Workloads)
	var marked []model.FileChange
	for _, file := range in.Order {
		mark := tracer.MarkFile
		if in.Roles[file] == render.AsData {
			if !in.CopiesValues {
				continue
			}
			mark = tracer.MarkData
		}
		src, err := files.Content(file)
		if err != nil {
			return nil, err
		}
		marked = append(marked, model.FileChange{Path: file, After: mark(file, src)})
	}
	traced, err := c.buildMarked(ctx, files.With(marked), in.Root)
	if err != nil {
		return nil, err
	}
	result, size := tracer.Read(traced.Objects), 0
	for _, p := range result.Objects {
		size += (len(p.Documents) + len(p.Values) + 1) << 9
	}
	if traced.expires.IsZero() {
		c.traces.Put(built.key, result, size)
	}
	return result, nil
}

func (c *Cache) buildMarked(ctx context.Context, files *filetree.Listing, root render.Root) (*Rendering, error) {
	if root.Declared != nil {
		src, _ := files.Read(root.File)                 // it is in memory
		objects, _ := yamlnav.Documents(root.File, src) // with none, there is no root
		roots, _ := dialect.Discover(files, objects)
		if len(roots) <= root.Declared.Ordinal {
			return newRendering(nil, nil), nil
		}
		root.Declared = roots[root.Declared.Ordinal].Declared
	}
	in, err := c.gather(files, root)
	if err != nil {
		return nil, err
	}
	return c.build(ctx, files, in)
}
