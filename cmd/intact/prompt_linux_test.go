package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/intact/intact/internal/model"
)

// console is a command running in a pseudo-terminal.
type console struct {
	t         *testing.T
	screen    *os.File
	unread    string
	interrupt context.CancelFunc
	status    chan int
}

func intactAtTerminal(t *testing.T, args ...string) *console {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	check(err)
	screen := os.NewFile(uintptr(fd), "screen")
	check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	check(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: 120}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	check(err)
	tty, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	t.Cleanup(func() { screen.Close(); tty.Close() })
	// Only a test that would hang meets this.
	check(screen.SetReadDeadline(time.Now().Add(time.Minute)))

	root := newRootCommand()
	root.SetIn(tty)
	root.SetOut(tty)
	root.SetErr(tty)
	ctx, interrupt := context.WithCancel(t.Context())
	c := &console{t: t, screen: screen, interrupt: interrupt, status: make(chan int, 1)}
	go func() { c.status <- run(ctx, root, args) }()
	return c
}

// sees waits for each phrase in turn, and returns all that was printed on the way.
func (c *console) sees(phrases ...string) (printed string) {
	c.t.Helper()
	buffer := make([]byte, 4096)
	for _, phrase := range phrases {
		for !strings.Contains(c.unread, phrase) {
			n, err := c.screen.Read(buffer)
			if c.unread += string(buffer[:n]); err != nil {
				c.t.Fatalf("waiting for %q: %v\n%s", phrase, err, c.unread)
			}
		}
		before, after, _ := strings.Cut(c.unread, phrase)
		printed, c.unread = printed+before+phrase, after
	}
	return printed
}

func (c *console) types(line string) { fmt.Fprintln(c.screen, line) }

func (c *console) exits(want int, phrases ...string) {
	c.t.Helper()
	c.sees(phrases...)
	if got := <-c.status; got != want {
		c.t.Fatalf("exit status %d, want %d", got, want)
	}
}

func TestATerminalGetsColourUnlessNoColor(t *testing.T) {
	dir := folderOf(t, shopFiles())
	t.Setenv("TERM", "xterm")
	for noColor, coloured := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", noColor)
		c := intactAtTerminal(t, "automate", "-C", dir, "-w", cartID, "--dry-run")
		if printed := c.sees(" │ ", noLossVerdict, "dry run"); strings.Contains(printed, "\x1b[") != coloured {
			t.Errorf("NO_COLOR=%s gave %q", noColor, printed)
		}
		c.exits(0)
	}
}

func TestThePromptAsksAgainForANewPreview(t *testing.T) {
	_, remote := serveShop(t)
	c := intactAtTerminal(t, "automate", "-w", cartID)
	c.sees(noLossVerdict, "Commit and push? [y/N]")
	scaled := strings.Replace(cartYAML, "replicas: 2", "replicas: 3", 1)
	remote.Commit(t, "Scale", map[string]string{"apps/cart.yaml": scaled})
	c.types("y")
	c.sees("changed after the last preview", "replicas: 3", "[y/N]")
	wantCart(t, remote, scaled)
	c.types("y")
	c.exits(0, "was pushed")
	wantCart(t, remote, annotated(scaled, automatedEntry))
}

func TestThePromptCommitsNothingWithoutAYes(t *testing.T) {
	_, remote := serveShop(t)
	c := intactAtTerminal(t, "automate", "-w", cartID)
	c.sees("[y/N]")
	c.types("")
	c.exits(exitRefused, "discarded")

	c = intactAtTerminal(t, "automate", "-w", cartID)
	c.sees("[y/N]")
	c.interrupt()
	c.exits(exitRefused, "stays open")

	wantCart(t, remote, cartYAML)
	if got := auditedStates(t); !slices.Equal(got, []model.ChangeState{model.StateDiscarded}) {
		t.Errorf("audited %v", got)
	}
}

func TestThePromptTakesAWholeWordForALoss(t *testing.T) {
	_, remote := serveShop(t)
	t.Setenv("VISUAL", "sed -i 1d")
	c := intactAtTerminal(t, "edit", "apps/cart.yaml")
	c.sees("1 loss in this change", "# The cart.", "[accept/N]")
	c.types("y")
	c.sees("[accept/N]")
	wantCart(t, remote, cartYAML)
	c.types("accept")
	c.exits(0, "was pushed")
	wantCart(t, remote, strings.TrimPrefix(cartYAML, "# The cart.\n"))
}
