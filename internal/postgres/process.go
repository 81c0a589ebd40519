//go:build unix

package postgres

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const stopTimeout = time.Minute

// supervisor runs a program until its own standard input ends, which happens when the parent closes the pipe or
// dies. $1 is a folder to remove afterwards. TERM ends a program that has no handlers yet; INT then turns
// Postgres's shutdown into the fast kind, which does not wait for clients.
const supervisor = `
scratch=$1; shift
exec 9<&0 </dev/null
"$@" 9<&- &
child=$!
trap '' HUP INT TERM
{ read -r _ <&9; kill -TERM "$child"; kill -INT "$child"; } 2>/dev/null &
watcher=$!
wait "$child"
status=$?
{ kill -KILL "$watcher"; wait "$watcher"; } 2>/dev/null
[ -z "$scratch" ] || rmdir "$scratch" 2>/dev/null
exit "$status"
`

// inheritedFolder is how a Linux process names the folder that it was handed as its first extra file. The path
// does not pass through that folder's parents.
const inheritedFolder = "/proc/self/fd/3"

// process is a program that cannot outlive this one.
type process struct {
	pid      int
	lifeline *os.File
	done     chan struct{}
	err      error // set before done is closed
}

// launch starts one of Postgres's programs on the cluster folder.
func (l launcher) launch(ctx context.Context, program, cluster, scratch string, args []string) (*process, error) {
	handle, err := os.Open(cluster)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	path := cluster
	if !l.user.canEnter(ctx, path) {
		path = inheritedFolder
		if !l.user.canEnter(ctx, path, handle) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			return nil, fmt.Errorf("user %s, who runs Postgres, cannot reach %s: pass a --data-dir that it can, such as /var/lib/intact, or run Intact as an ordinary user",
				l.user.name, l.data.dir)
		}
	}

	input, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	args = append([]string{"-c", supervisor, "intact-postgres", scratch, filepath.Join(l.binDir, program), "-D", path}, args...)
	cmd := l.user.command(context.WithoutCancel(ctx), "/bin/sh", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, l.data.log, l.data.log
	cmd.ExtraFiles = []*os.File{handle, l.data.running}
	// Ctrl-C must reach only Intact, which still needs the database while it drains.
	cmd.SysProcAttr.Setsid = true
	if err := cmd.Start(); err != nil {
		lifeline.Close()
		return nil, fmt.Errorf("starting %s: %w", program, err)
	}
	p := &process{pid: cmd.Process.Pid, lifeline: lifeline, done: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		close(p.done)
	}()
	return p, nil
}

// stop asks the program to end and waits until it has.
func (p *process) stop() error {
	p.lifeline.Close()
	select {
	case <-p.done:
		if p.err != nil {
			return fmt.Errorf("the database did not stop cleanly and will recover at the next start: %w", p.err)
		}
		return nil
	case <-time.After(stopTimeout):
		_ = syscall.Kill(-p.pid, syscall.SIGKILL)
		<-p.done
		return fmt.Errorf("the database did not stop in %s and was killed; it will recover at the next start", stopTimeout)
	}
}
