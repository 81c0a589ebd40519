//go:build unix

package forgetest

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/intact/intact/internal/programtest"
)

// nobody is the customary id of the user who owns nothing. Gitea refuses to run as root.
const nobody = 65534

const settings = `RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
ROOT_URL = %s/
LOCAL_ROOT_URL = %[2]s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
SECRET_KEY = %s
PASSWORD_HASH_ALGO = pbkdf2_v1
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[api]
; Small pages, so that a few pull requests need several.
MAX_RESPONSE_ITEMS = 3
[log]
LEVEL = Warn
`

// untilInputEnds runs a program, and ends its process group when the test closes the pipe or dies.
const untilInputEnds = `"$@" </dev/null & read -r _; kill -KILL 0`

// installation is a copy of Gitea with its data, in a folder that its user can reach.
type installation struct {
	dir string
}

// start returns the address of a Gitea that has one administrator.
func start(t testing.TB, admin, password string) string {
	t.Helper()
	program := programtest.Installed(t, "INTACT_GITEA_BIN", "gitea", "gitea")
	// Not t.TempDir, whose parent is closed to other users. The program's own folder may be too.
	dir, err := os.MkdirTemp("", "gitea")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if os.Geteuid() == 0 {
		check(t, os.Chown(dir, nobody, nobody))
	}
	// Linux will not run a file that is open for writing, and a parallel test's child could inherit it from us.
	check(t, exec.Command("cp", program, filepath.Join(dir, "gitea")).Run())

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	address := "http://" + listener.Addr().String()
	in := installation{dir}
	in.run(t, fmt.Sprintf(settings, listener.Addr().(*net.TCPAddr).Port, address, rand.Text()), "sh", "-c", "mkdir -p custom/conf && cat >custom/conf/app.ini")
	in.run(t, "", "./gitea", "migrate")
	in.run(t, "", "./gitea", "admin", "user", "create", "--admin", "--username", admin, "--password", password, "--email", admin+"@example.com", "--must-change-password=false")
	listener.Close()
	in.serve(t, address)
	return address
}

func (in installation) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = in.dir
	cmd.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "HOME=" + in.dir, "USER=gitea", "GITEA_WORK_DIR=" + in.dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

func (in installation) run(t testing.TB, input, program string, args ...string) {
	t.Helper()
	cmd := in.command(program, args...)
	cmd.Stdin = strings.NewReader(input)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

func (in installation) serve(t testing.TB, address string) {
	t.Helper()
	log, err := os.Create(filepath.Join(in.dir, "gitea.log"))
	check(t, err)
	defer log.Close()
	cmd := in.command("sh", "-c", untilInputEnds, "sh", "./gitea", "web")
	cmd.Stdout, cmd.Stderr = log, log
	lifeline, err := cmd.StdinPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() {
		lifeline.Close()
		_ = cmd.Wait()
		if output, err := os.ReadFile(log.Name()); err == nil && t.Failed() {
			t.Logf("Gitea:\n%s", output[max(0, len(output)-4000):])
		}
	})
	eventually(t, "starting Gitea", func() error {
		response, err := (&http.Client{Timeout: time.Second}).Get(address + "/api/healthz")
		if err != nil {
			return err
		}
		return response.Body.Close()
	})
}
