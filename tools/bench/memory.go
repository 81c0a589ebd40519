package main

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const megabyte = 1e6

// memory watches a server clone and index a long history, and then make changes.
func (b bench) memory(ctx context.Context) ([]result, error) {
	const files, commits, changes = 10_000, 50_000, 100
	start := time.Now()
	s, err := b.serve(ctx, "history", files, commits)
	if err != nil {
		return nil, err
	}
	defer s.stop()
	log.Printf("generated, cloned and indexed %d commits in %s", commits, time.Since(start).Round(time.Second))
	clones := filepath.Join(s.dataDir, "clones")
	diskBefore, err := diskUse(clones)
	if err != nil {
		return nil, err
	}
	var halves [2]float64 // mean resident memory
	for round := range 2 * changes {
		if _, err := s.release(ctx, spread(round, files), commits+round); err != nil {
			return nil, err
		}
		resident, err := memoryOf(s.pid(), "VmRSS")
		if err != nil {
			return nil, err
		}
		halves[round/changes] += resident / changes
	}
	peak, err := memoryOf(s.pid(), "VmHWM")
	if err != nil {
		return nil, err
	}
	diskAfter, err := diskUse(clones)
	return []result{
		{work: "peak resident, 10000 files, 50000 commits / limit", aim: 1, baseline: 300, intact: peak, unit: "MB"},
		{work: "mean resident, changes 101 to 200 / 1 to 100", aim: 1.1, baseline: halves[0], intact: halves[1], unit: "MB"},
		{work: "clone on disk, after 200 changes / before", aim: 1.1, baseline: diskBefore, intact: diskAfter, unit: "MB"},
	}, err
}

// memoryOf returns a field of a process's status in megabytes.
func memoryOf(pid int, field string) (float64, error) { return memoryIn(pid, "status", field) }

func memoryIn(pid int, file, field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), field+":")
	var kibibytes float64
	_, err = fmt.Sscan(rest, &kibibytes)
	return kibibytes * 1024 / megabyte, err
}

func diskUse(dir string) (megabytes float64, err error) {
	err = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			megabytes += float64(info.Size()) / megabyte
		}
		return err
	})
	return megabytes, err
}
