//go:build unix

package postgres

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const parentVariable = "INTACT_TEST_POSTGRES_PARENT"

// TestMain doubles as a program that starts a server, prints its URL, and runs until its input ends.
func TestMain(m *testing.M) {
	dir := os.Getenv(parentVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	server, err := Start(context.Background(), options(dir))
	if err == nil {
		fmt.Println(server.URL())
		_, _ = io.Copy(io.Discard, os.Stdin)
		err = server.Stop()
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func options(dir string) Options { return Options{DataDir: dir, NoDownload: true, Disposable: true} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("error %v does not say %q", err, phrase)
		}
	}
}

func mustStart(t *testing.T, opts Options) *Server {
	t.Helper()
	server, err := Start(t.Context(), opts)
	must(t, err)
	t.Cleanup(func() { _ = server.Stop() })
	return server
}

func failedStart(t *testing.T, opts Options) error {
	t.Helper()
	server, err := Start(t.Context(), opts)
	if err == nil {
		_ = server.Stop()
		t.Fatal("the server started")
	}
	return err
}

// query leaves its connection open, as a careless client would.
func query(t *testing.T, address, statement string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	must(t, err)
	t.Cleanup(func() { conn.Close(context.Background()) })
	results, err := conn.PgConn().Exec(t.Context(), statement).ReadAll()
	must(t, err)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

const saveNote = "SET synchronous_commit = on; CREATE TABLE notes AS SELECT 'kept' AS body"

func wantNote(t *testing.T, address string) {
	t.Helper()
	if got := query(t, address, "TABLE notes"); got != "kept" {
		t.Errorf("the note is %q", got)
	}
}

func serverPID(t *testing.T, dir string) int {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "postgres", "postmaster.pid"))
	must(t, err)
	line, _, _ := strings.Cut(string(text), "\n")
	pid, err := strconv.Atoi(line)
	must(t, err)
	return pid
}

func wantGone(t *testing.T, pid int, address string) {
	t.Helper()
	if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("the server, process %d, is still there", pid)
	}
	parsed, err := url.Parse(address)
	must(t, err)
	if _, err := os.Stat(parsed.Query().Get("host")); err == nil {
		t.Error("the socket's folder is still there")
	}
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// openTempDir is a folder that other users can pass through.
func openTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/tmp", "intact-test-")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	must(t, os.Chmod(dir, 0o755))
	return dir
}

// startParent runs the test binary as an Intact would run. The function that it returns waits for the URL.
func startParent(t *testing.T, dir string, user *syscall.Credential) (*exec.Cmd, func() string) {
	program, err := os.Executable()
	must(t, err)
	if user != nil {
		content, err := os.ReadFile(program)
		must(t, err)
		program = filepath.Join(openTempDir(t), "parent")
		// A child forked meanwhile would hold the file open for writing, and then it cannot be run.
		syscall.ForkLock.RLock()
		err = os.WriteFile(program, content, 0o755)
		syscall.ForkLock.RUnlock()
		must(t, err)
	}
	cmd := exec.Command(program)
	cmd.Dir, cmd.Env = "/", append(os.Environ(), parentVariable+"="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user, Setpgid: true}
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		input.Close()
		_ = cmd.Wait()
	})
	return cmd, func() string {
		line, _ := bufio.NewReader(output).ReadString('\n')
		if !strings.HasPrefix(line, "postgres://") {
			t.Fatalf("the parent said %q", line)
		}
		return strings.TrimSpace(line)
	}
}

func TestDataOutlivesRestartsInAnAwkwardPrivateFolder(t *testing.T) {
	t.Parallel()
	private := t.TempDir()
	must(t, os.Chmod(private, 0o700))
	dir := filepath.Join(private, "my data, 'été' "+strings.Repeat("long", 40))
	server := mustStart(t, options(dir))
	query(t, server.URL(), saveNote)
	for statement, want := range map[string]string{"SHOW listen_addresses": "", "SELECT lower('ÉЖ')": "éж"} {
		if got := query(t, server.URL(), statement); got != want {
			t.Errorf("%s: got %q, want %q", statement, got, want)
		}
	}

	err := failedStart(t, options(dir))
	wantError(t, err, dir, fmt.Sprintf("process %d", os.Getpid()), "--data-dir")
	if !errors.Is(err, ErrInUse) {
		t.Errorf("got %v, want ErrInUse", err)
	}
	wantNote(t, server.URL())

	pid := serverPID(t, dir)
	must(t, server.Stop())
	must(t, server.Stop())
	wantGone(t, pid, server.URL())

	durable := mustStart(t, Options{DataDir: dir, NoDownload: true})
	wantNote(t, durable.URL())
	if got := query(t, durable.URL(), "SHOW fsync"); got != "on" {
		t.Errorf("fsync is %s", got)
	}
	if info, err := os.Stat(private); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the private folder was opened up: %v, %v", info, err)
	}
}

func TestRestartRightAfterAnOrdinaryUsersIntactIsKilled(t *testing.T) {
	t.Parallel()
	dir := openTempDir(t)
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		ordinary := unprivilegedAccount()
		must(t, ordinary.own(dir))
		user = ordinary.credential
	}
	parent, waitForURL := startParent(t, dir, user)
	address := waitForURL()
	query(t, address, saveNote)
	pid := serverPID(t, dir)
	if group, err := syscall.Getpgid(pid); err != nil || group == parent.Process.Pid {
		t.Errorf("Ctrl-C would reach the server: its group is %d (%v)", group, err)
	}

	must(t, parent.Process.Kill())
	wantNote(t, mustStart(t, options(dir)).URL())
	wantGone(t, pid, address)
}

func TestInterruptedCreationAndACrashedServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	parent, _ := startParent(t, dir, nil)
	eventually(t, "initdb", func() bool {
		_, err := os.Stat(filepath.Join(dir, "postgres.incomplete", "PG_VERSION"))
		_, finished := os.Stat(filepath.Join(dir, "postgres"))
		return err == nil || finished == nil
	})
	must(t, parent.Process.Kill())
	server := mustStart(t, options(dir))
	query(t, server.URL(), saveNote)

	pid, pidFile := serverPID(t, dir), filepath.Join(dir, "postgres", "postmaster.pid")
	text, err := os.ReadFile(pidFile)
	must(t, err)
	must(t, syscall.Kill(pid, syscall.SIGKILL))
	// This comes before, during or after the restart.
	_ = server.Stop()

	// After a reboot the old process id may be that of another of the user's programs.
	user, err := accountFor(filepath.Join(dir, "postgres"), true)
	must(t, err)
	bystander := user.command(t.Context(), "sleep", "600")
	must(t, bystander.Start())
	t.Cleanup(func() { _ = bystander.Wait() })
	must(t, os.WriteFile(pidFile, []byte(strings.Replace(string(text), strconv.Itoa(pid), strconv.Itoa(bystander.Process.Pid), 1)), 0o600))
	server = mustStart(t, options(dir))
	wantNote(t, server.URL())
	must(t, server.Stop())

	must(t, os.WriteFile(filepath.Join(dir, "postgres", "postgresql.auto.conf"), []byte("no_such_setting = 1\n"), 0o600))
	wantError(t, failedStart(t, options(dir)), "did not start", "no_such_setting")
}

func TestServerThatStopsByItselfComesBackAtTheSameURL(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := mustStart(t, options(dir))
	query(t, server.URL(), saveNote)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGKILL} {
		pid := serverPID(t, dir)
		must(t, syscall.Kill(pid, signal))
		eventually(t, "the old server to go", func() bool { return syscall.Kill(pid, 0) != nil })
		eventually(t, "the new server", func() bool {
			conn, err := pgx.Connect(t.Context(), server.URL())
			return err == nil && conn.Close(t.Context()) == nil
		})
		wantNote(t, server.URL())
	}
	pid := serverPID(t, dir)
	must(t, server.Stop())
	wantGone(t, pid, server.URL())
}

func TestEnvironmentDoesNotRedirectTheServer(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", filepath.Join(dir, strings.Repeat("long", 30)))
	must(t, os.Mkdir(os.TempDir(), 0o755))
	t.Setenv("PGDATA", filepath.Join(dir, "other"))
	t.Setenv("PGPORT", "1")
	t.Setenv("LC_ALL", "xx_XX.UTF-8")
	if got := query(t, mustStart(t, options(dir)).URL(), "SHOW server_encoding"); got != "UTF8" {
		t.Errorf("the encoding is %s", got)
	}
}

func TestExistingFilesAreLeftAlone(t *testing.T) {
	t.Parallel()
	for file, says := range map[string]string{"PG_VERSION": "written by PostgreSQL 12", "notes.txt": "not a database"} {
		dir := t.TempDir()
		path := filepath.Join(dir, "postgres", file)
		must(t, os.Mkdir(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte("12\n"), 0o600))
		must(t, currentAccount(t).own(filepath.Dir(path)))
		opts := options(dir)
		opts.BinDir = fakeInstallation(t, "17.2")
		wantError(t, failedStart(t, opts), says)
		if content, err := os.ReadFile(path); err != nil || string(content) != "12\n" {
			t.Errorf("%s is now %q (%v)", file, content, err)
		}
	}
}

func TestUnusableDataFolder(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	wantError(t, failedStart(t, options(file)), file, "--data-dir")
	wantError(t, failedStart(t, options("")), "--data-dir")
}

func TestUserDataHome(t *testing.T) {
	t.Setenv("HOME", "/home/ops")
	for setting, want := range map[string]string{"/data": "/data", "relative": "/home/ops/", "": "/home/ops/"} {
		t.Setenv("XDG_DATA_HOME", setting)
		if got, err := userDataHome(); err != nil || !strings.HasPrefix(got, want) {
			t.Errorf("with XDG_DATA_HOME=%s: got %s (%v), want it in %s", setting, got, err, want)
		}
	}
}
