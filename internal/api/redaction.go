package api

import (
	"context"
	"fmt"
)

// Redaction asks to remove an event's words, preview and patch for good.
type Redaction struct {
	Reason string `json:"reason"`
}

// Redact returns the event that records the redaction.
func (c *Client) Redact(ctx context.Context, event int64, reason string) (Event, error) {
	return post[Event](ctx, c, fmt.Sprintf("/audit/%d/redact", event), Redaction{Reason: reason})
}
