package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

type sample struct{ wall, cpu time.Duration }

type series []sample

// percentile is the wall time of nearest rank.
func (s series) percentile(percent int) time.Duration {
	sorted := slices.SortedFunc(slices.Values(s), func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
	return sorted[(len(s)*percent+99)/100-1].wall
}

func (s series) meanCPU() (mean time.Duration) {
	for _, one := range s {
		mean += one.cpu
	}
	return mean / time.Duration(len(s))
}

// A trial does its work once. round counts from 0.
type trial func(round int) (sample, error)

// interleave takes turns, and rotates who goes first, so that load on the machine meets every trial alike.
// One round before the counted ones warms up.
func interleave(ctx context.Context, rounds int, trials ...trial) ([]series, error) {
	all := make([]series, len(trials))
	for round := range rounds + 1 {
		for turn := range trials {
			i := (round + turn) % len(trials)
			one, err := trials[i](round)
			if err := cmp.Or(ctx.Err(), err); err != nil {
				return nil, err
			}
			if round > 0 {
				all[i] = append(all[i], one)
			}
		}
	}
	return all, nil
}

// timed charges work with the CPU time that a process and its children use meanwhile.
func timed(pid int, work func() error) (sample, error) {
	before, err := cpuTime(pid)
	if err != nil {
		return sample{}, err
	}
	start := time.Now()
	if err := work(); err != nil {
		return sample{}, err
	}
	wall := time.Since(start)
	after, err := cpuTime(pid)
	return sample{wall, after - before}, err
}

// cpuTime counts in ticks of 10 ms, so only a long piece of work or a mean of many is exact.
func cpuTime(pid int) (total time.Duration, err error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	afterName := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	for _, field := range afterName[11:15] { // utime, stime, cutime, cstime
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return 0, err
		}
		total += time.Duration(ticks) * 10 * time.Millisecond
	}
	return total, nil
}

// command is a program that no setting of the user's reaches.
func command(ctx context.Context, dir, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "INTACT_") || strings.HasPrefix(v, "GIT_") }),
		// No folder can be made there, so each run is cold unless it names a cache.
		"INTACT_CACHE_DIR="+os.DevNull, "INTACT_OFFLINE=true",
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Bench", "GIT_AUTHOR_EMAIL=bench@example.com", "GIT_COMMITTER_NAME=Bench", "GIT_COMMITTER_EMAIL=bench@example.com")
	return cmd
}

// execute runs commands one after another, and adds up what they take.
func execute(commands ...*exec.Cmd) (total sample, err error) {
	for _, cmd := range commands {
		start := time.Now()
		if output, err := cmd.CombinedOutput(); err != nil {
			return total, fmt.Errorf("%s: %w\n%s", cmd, err, output)
		}
		total.wall += time.Since(start)
		total.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	return total, nil
}
