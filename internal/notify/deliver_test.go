package notify_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/notify"
	"github.com/intact/intact/store"
)

func TestGenericIsSignedAndRetriedUnderOneID(t *testing.T) {
	w, r := newWorld(t), newReceiver(t, answer(http.StatusInternalServerError))
	n := w.start(generic("hook", r.URL))
	w.record(store.Event{
		State: model.StateCommitted, Action: "set-image", Actor: "ops", ChangeID: "c1", CommitHash: "abc", Summary: "Release", Workloads: []string{"web"},
	})
	w.wantSummaries(n, 0, r, "Release", "Release")
	event, err := w.db.Event(t.Context(), 1)
	w.check(err)
	want := `{"type":"release.committed","timestamp":"` + event.Time.UTC().Format(time.RFC3339Nano) + `","data":{"repository":"fleet","actor":"ops",` +
		`"action":"set-image","summary":"Release","event":1,"change":"c1","commit":"abc","workloads":["web"],"losses":0,"url":"https://intact.example.com/ops/audit/1"}}`
	verifier, err := standardwebhooks.NewWebhook(secret)
	w.check(err)
	for _, request := range r.requests() {
		w.check(verifier.Verify(request.body, request.header))
		if string(request.body) != want || request.header.Get("Webhook-Id") != r.requests()[0].header.Get("Webhook-Id") {
			t.Errorf("the request is %v %s", request.header, request.body)
		}
	}
	if status := w.status(n, 0); status.Failing() || status.LastSuccess == nil || !strings.Contains(status.Cause, "500") {
		t.Errorf("the status is %+v", status)
	}
}

func TestRetryAfterPausesTheWholeTarget(t *testing.T) {
	for name, header := range map[string]func() string{
		"seconds": func() string { return "3" },
		"date":    func() string { return time.Now().Add(5 * time.Second).UTC().Format(http.TimeFormat) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			r := newReceiver(t, func(w http.ResponseWriter, in *http.Request) {
				answer(http.StatusTooManyRequests, "Retry-After", header())(w, in)
			})
			n := w.start(generic("hook", r.URL))
			w.release("a")
			w.release("b")
			w.wantSummaries(n, 0, r, "a", "a", "b")
			if gap := r.requests()[1].at.Sub(r.requests()[0].at); gap < 3*time.Second {
				t.Errorf("the next request came after %v", gap)
			}
		})
	}
}

func TestGoneDropsTheNotice(t *testing.T) {
	w, r := newWorld(t), newReceiver(t, answer(http.StatusGone))
	n := w.start(generic("hook", r.URL))
	w.release("a")
	w.wantSummaries(n, 0, r, "a")
	if status := w.status(n, 0); !status.Failing() || !strings.Contains(status.Cause, "dropped") {
		t.Errorf("the status is %+v", status)
	}
}

func TestHangingTargetBlocksNoOther(t *testing.T) {
	w, release := newWorld(t), make(chan struct{})
	defer close(release)
	hang := func(http.ResponseWriter, *http.Request) { <-release }
	hanging, sound := newReceiver(t, hang, hang), newReceiver(t)
	n := w.start(generic("hanging", hanging.URL), generic("sound", sound.URL))
	w.release("a")
	w.release("b")
	w.wantSummaries(n, 1, sound, "a", "b")
	// Each target's notices are queued apart from the others'.
	w.await("both notices to wait", func() bool { return w.status(n, 0).Waiting == 2 })
	if status := w.status(n, 0); status.LastFailure != nil {
		t.Errorf("the status is %+v", status)
	}
}

func TestFailuresNameTheCauseAndNoCredential(t *testing.T) {
	w, elsewhere := newWorld(t), newReceiver(t)
	always := func(handler http.HandlerFunc) string {
		return newReceiver(t, slices.Repeat([]http.HandlerFunc{handler}, 10)...).URL
	}
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	weak := generic("must be whsec_", elsewhere.URL)
	weak.Secret = value("private-word")
	targets := []notify.Target{
		generic("not followed", always(answer(http.StatusTemporaryRedirect, "Location", elsewhere.URL+hookPath))),
		generic("404", always(answer(http.StatusNotFound))),
		generic("without an HTTP answer", always(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })),
		generic("certificate", untrusted.URL),
		generic("not valid", "http://127.0.0.1:port"),
		weak,
	}
	n := w.start(targets...)
	w.release("a")
	var shown strings.Builder
	for i, target := range targets {
		w.await("a failure", func() bool { return w.status(n, i).Failing() })
		status := w.status(n, i)
		if !strings.Contains(status.Cause, target.Name) || status.Waiting != 1 || (status.Problem != "") != (i >= 4) {
			t.Errorf("the status is %+v", status)
		}
		fmt.Fprintf(&shown, "%+v", status)
	}
	var jobs string
	w.await("the jobs' errors", func() bool {
		var complete bool
		w.check(w.sql.QueryRow(t.Context(), `SELECT string_agg(j::text, ''), bool_and(errors IS NOT NULL) FROM river_job j`).Scan(&jobs, &complete))
		return complete
	})
	if leak := regexp.MustCompile(`private-|127\.0\.0\.1|` + secret[6:20]).FindString(shown.String() + jobs + w.logged()); leak != "" {
		t.Errorf("%q got out", leak)
	}
	if len(elsewhere.requests()) > 0 {
		t.Error("a redirect was followed, or a weak secret used")
	}
}

func TestSlackTextCannotMentionOrLink(t *testing.T) {
	w, r := newWorld(t), newReceiver(t)
	w.start(notify.Target{Name: "chat", Format: notify.Slack, URL: value(r.URL)})
	const typed = "<!channel> <@U1> <https://a.example|Open> @here https://b.example & "
	w.record(store.Event{
		State: model.StateInReview, ChangeID: "c1", Actor: typed, Summary: typed + strings.Repeat("&", 5000),
		Workloads: slices.Repeat([]string{typed}, 50), Detail: "https://git.example.com/pulls/1?a|b><!here>",
	})
	w.await("the message", func() bool { return len(r.requests()) == 1 })
	var message struct {
		Text   string
		Blocks []struct {
			Text struct {
				Text     string
				Verbatim bool
			}
		}
	}
	w.check(json.Unmarshal(r.requests()[0].body, &message))
	var blocks strings.Builder
	for _, block := range message.Blocks {
		if length := utf8.RuneCountInString(block.Text.Text); !block.Text.Verbatim || length == 0 || length > 3000 {
			t.Errorf("a block is %+v", block)
		}
		blocks.WriteString(block.Text.Text)
	}
	want := []string{
		"<https://intact.example.com/ops/changes/c1|Open in Intact>",
		"<https://git.example.com/pulls/1?a%7Cb&gt;&lt;!here&gt;|Open the pull request>",
	}
	for _, text := range []string{message.Text, blocks.String()} {
		if got := regexp.MustCompile(`<[^>]*>?`).FindAllString(text, -1); !slices.Equal(got, want) || !strings.Contains(text, "&lt;!channel&gt;") {
			t.Errorf("the links are %q in %.200s", got, text)
		}
	}
	if strings.Contains(message.Text, "@here") || strings.Contains(message.Text, "b.example") {
		t.Errorf("the text is %.200s", message.Text)
	}
}
