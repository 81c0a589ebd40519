//go:build unix

package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"strings"
	"syscall"
)

// nobody is the customary id of the user who owns nothing.
const nobody = 65534

// account is the user that Postgres's programs run as.
type account struct {
	name string
	// credential is nil unless this process is root, which Postgres refuses to be.
	credential *syscall.Credential
}

// accountFor picks the owner of an existing cluster, so that the choice stays the same from one start to the next.
func accountFor(cluster string, exists bool) (account, error) {
	if uid := os.Geteuid(); uid != 0 {
		return account{name: userName(uint32(uid))}, nil
	}
	if !exists {
		return unprivilegedAccount(), nil
	}
	info, err := os.Stat(cluster)
	if err != nil {
		return account{}, err
	}
	owner := info.Sys().(*syscall.Stat_t)
	if owner.Uid == 0 {
		return account{}, fmt.Errorf("%s belongs to root, and Postgres does not run as root: run `chown -R %s %q`",
			cluster, unprivilegedAccount().name, cluster)
	}
	return account{userName(owner.Uid), &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}, nil
}

func unprivilegedAccount() account {
	for _, name := range []string{"postgres", "nobody"} {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		// macOS writes nobody's ids as -2.
		uid, uidErr := strconv.ParseInt(found.Uid, 10, 64)
		gid, gidErr := strconv.ParseInt(found.Gid, 10, 64)
		if errors.Join(uidErr, gidErr) == nil && uid != 0 {
			return account{name, &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
		}
	}
	return account{strconv.Itoa(nobody), &syscall.Credential{Uid: nobody, Gid: nobody}}
}

func userName(uid uint32) string {
	id := strconv.FormatUint(uint64(uid), 10)
	if found, err := user.LookupId(id); err == nil {
		return found.Username
	}
	return id
}

// command prepares a program to run as the account. It sees neither this process's secrets nor the PG variables
// that would redirect it.
func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "LC_ALL=C", "TZ=UTC"}
	for _, variable := range os.Environ() {
		// The loader's settings are how some systems find libraries, and how containers name an arbitrary user.
		for _, prefix := range []string{"LD_", "DYLD_", "NSS_WRAPPER_", "LOCALE_ARCHIVE="} {
			if strings.HasPrefix(variable, prefix) {
				cmd.Env = append(cmd.Env, variable)
			}
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: a.credential}
	return cmd
}

// own gives the account a folder that this process has just made.
func (a account) own(dir string) error {
	if a.credential == nil {
		return nil
	}
	if err := os.Lchown(dir, int(a.credential.Uid), int(a.credential.Gid)); err != nil {
		return fmt.Errorf("handing a folder to user %s, who runs Postgres: %w; run Intact as an ordinary user or pass --database-url", a.name, err)
	}
	return nil
}

// canEnter tries the path as the account, since mode bits do not tell of access lists or a missing /proc.
func (a account) canEnter(ctx context.Context, dir string, inherited ...*os.File) bool {
	if a.credential == nil {
		return true
	}
	cmd := a.command(ctx, "/bin/sh", "-c", `test -x "$1/."`, "sh", dir)
	cmd.ExtraFiles = inherited
	return cmd.Run() == nil
}
