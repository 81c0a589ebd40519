//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/intact/intact/internal/api"
)

// fillDisk makes the replica's writes fail past a size. Unlike a small file system, this needs no privilege.
func (r *replica) fillDisk(room uint64) (free func()) {
	var before unix.Rlimit
	succeed(r.t, unix.Prlimit(r.cmd.Process.Pid, unix.RLIMIT_FSIZE, nil, &before))
	succeed(r.t, unix.Prlimit(r.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: room, Max: before.Max}, nil))
	return func() { succeed(r.t, unix.Prlimit(r.cmd.Process.Pid, unix.RLIMIT_FSIZE, &before, nil)) }
}

func TestFullDiskLeavesThePreviewOpen(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": deploymentYAML})
	r, commits := s.start(dataDir(t)), 0
	// Room for nothing, for a part of a pack, and for the pack but not its index.
	for _, room := range []uint64{0, 100, 1000} {
		// With something to fetch the download fails, and otherwise storing the commit does.
		for _, fetches := range []bool{false, true} {
			commits++
			id, tip := r.preview(fmt.Sprint("v", commits)), s.remote.Tip(t)
			free := r.fillDisk(room)
			if fetches {
				tip = s.remote.Commit(t, "Count", map[string]string{"count.txt": fmt.Sprint(commits)})
			}
			_, err := r.Commit(t.Context(), id, api.Confirmation{})
			wantCode(t, err, "git-unavailable", syscall.EFBIG.Error())
			r.wantTip(tip)
			if code := status(r.url + "/"); code != 200 {
				t.Errorf("the dashboard answers %d", code)
			}
			free()
			r.confirm(id)
			s.wantAgreement(r, commits)
		}
	}
	eventually(t, "no temporary file is left", func() bool {
		left, _ := filepath.Glob(filepath.Join(r.data, "clones", "*.git", "objects", "pack", "tmp_*"))
		return len(left) == 0
	})
}

func TestFullDiskDuringAPushAndDuringRecovery(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": deploymentYAML}, "--poll-interval", "200ms")
	first, second := s.start(dataDir(t)), s.start(dataDir(t))
	// confirmBlocked returns while the push waits in the remote's hook.
	confirmBlocked := func(id string) (answer <-chan error, release func()) {
		await, release := s.blockPush("pre-receive")
		result := make(chan error, 1)
		go func() { _, err := first.Commit(t.Context(), id, api.Confirmation{}); result <- err }()
		await()
		return result, release
	}

	answer, release := confirmBlocked(first.preview("2"))
	free := first.fillDisk(0)
	release()
	succeed(t, <-answer)
	free()
	s.wantAgreement(second, 1)

	// The second replica has fetched a commit that wins the race, and has no room to build the change again on it.
	id := first.preview("3")
	answer, release = confirmBlocked(id)
	s.remote.Commit(t, "Count", map[string]string{"count.txt": "1"})
	_, err := second.Workloads(t.Context(), "")
	succeed(t, err)
	free = second.fillDisk(0)
	first.signal(t, syscall.SIGKILL)
	<-answer
	release()
	second.await(t, "cannot settle open changes.*("+syscall.EFBIG.Error()+")")
	free()
	s.wantAgreement(second, 2)
	second.confirm(id)
}
