package gitrepo

import (
	"context"
	"fmt"
	"io"
	"time"
)

const (
	defaultStallTimeout = 40 * time.Second
	// A download that brings less than this within the stall timeout is a trickle.
	minProgressBytes = 32 << 10
	// A remote may report that it is preparing a pack for this many stall timeouts.
	maxPreparingPeriods = 30
)

// stallDetector ends a download that makes no real progress, and lets any other take its time.
type stallDetector struct {
	timeout time.Duration
	timer   *time.Timer
	began   time.Time
	// unreported is how much has arrived since the timer was last reset.
	unreported int
}

// detectStall returns a context that ends when the download stalls.
func detectStall(ctx context.Context, timeout time.Duration) (_ context.Context, _ *stallDetector, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	d := &stallDetector{timeout: timeout, began: time.Now(), timer: time.AfterFunc(timeout, func() {
		cancel(fmt.Errorf("the transfer stalled: less than %d KiB arrived in %s", minProgressBytes>>10, timeout))
	})}
	return ctx, d, func() {
		d.timer.Stop()
		cancel(nil)
	}
}

// received takes a copy of all that the remote sends.
func (d *stallDetector) received() io.Writer {
	return sizeWriter(func(size int) {
		if d.unreported += size; d.unreported >= minProgressBytes {
			d.unreported = 0
			d.timer.Reset(d.timeout)
		}
	})
}

// messages takes the remote's progress reports, which are all that it sends while it compresses a large pack.
func (d *stallDetector) messages() io.Writer {
	return sizeWriter(func(int) {
		if time.Since(d.began) < maxPreparingPeriods*d.timeout {
			d.timer.Reset(d.timeout)
		}
	})
}

// sizeWriter is told the size of each write, and keeps nothing.
type sizeWriter func(size int)

func (w sizeWriter) Write(p []byte) (int, error) {
	w(len(p))
	return len(p), nil
}
