package main

import (
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/snapshot"
)

const firstProgress, nextProgress = 2 * time.Second, 5 * time.Second

// showProgress has a command tell, until stop is called, how far a rendering has come that is not done after a pause.
func showProgress(cmd *cobra.Command, pause time.Duration) (stop func()) {
	var mu sync.Mutex
	var done, total int
	var timer *time.Timer
	cmd.SetContext(snapshot.WithProgress(cmd.Context(), func(nowDone, nowTotal int) {
		mu.Lock()
		defer mu.Unlock()
		if done, total = nowDone, nowTotal; timer != nil {
			return
		}
		timer = time.AfterFunc(pause, func() {
			mu.Lock()
			defer mu.Unlock()
			if done < total {
				cmd.PrintErrf("Rendering: %d of %d builds done\n", done, total)
			}
			if total > 0 {
				timer.Reset(nextProgress)
			}
		})
	}))
	return func() {
		mu.Lock()
		defer mu.Unlock()
		total = 0
	}
}
