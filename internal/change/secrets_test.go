package change_test

import (
	"encoding/hex"
	"encoding/json"
	"strings"
	"testing"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

const (
	secretID    = "shop:secret/db"
	lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
	// Each secret value has this in it.
	canary = "hunter2"
	secret = `apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: shop
  annotations:
    ` + lastApplied + `: '{"data":{"old":"hunter2-applied"}}'
data:
  password: hunter2Data0
stringData:
  token: "hunter2-string"
  key: |
    hunter2-block
---
`
)

// dump is every row of every table as text, in which bytea is hexadecimal.
func (w *world) dump(except string) string {
	var rows []string
	for _, table := range w.query("SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()") {
		if table != except {
			rows = append(rows, w.query("SELECT t::text FROM "+table+" t")...)
		}
	}
	return strings.Join(rows, "\n")
}

func holds(dump, value string) bool {
	return strings.Contains(dump, value) || strings.Contains(dump, hex.EncodeToString([]byte(value)))
}

// wantNowhere searches the tables, the log and the commit messages.
func (w *world) wantNowhere(value string) {
	w.t.Helper()
	for line := range strings.Lines(w.dump("") + "\n" + w.log.String() + w.git("log", "--format=%B")) {
		if holds(line, value) {
			w.t.Errorf("%q is in %.1500s", value, line)
		}
	}
}

func TestSecretsAreKeptOnlyWhileAChangeIsOpen(t *testing.T) {
	w := newWorld(t, files{"db.yaml": secret + web})
	open := w.propose(do("automate", webID))
	equal(t, "the search finds an open change's files", holds(w.dump(""), canary), true)
	equal(t, "anything else has the value", holds(w.dump("change_files"), canary), false)
	whole, err := w.Unfold(t.Context(), open)
	must(t, err)
	shown, err := json.Marshal(whole.Preview)
	must(t, err)
	text, masked, err := w.ReadForEditing(w.View(), "db.yaml")
	must(t, err)
	equal(t, "masked", masked && !strings.Contains(text+string(shown), canary), true)
	w.commit(open.ID, model.StateCommitted)

	applied := w.apply(annotate(secretID, lastApplied, `{"data":{"new":"hunter2-typed"}}`))
	wantText(t, w.remote.Read(t, "db.yaml"), "hunter2-typed")
	w.apply(revert(applied))
	w.apply(request(op.Step{Action: "set-namespace", Namespace: "store"}))
	w.apply(w.edit("db.yaml", "\nstringData:\n", "\nstringData:\n  added: hunter2-added\n"))
	w.wantFile("db.yaml", replaced(secret+annotated(web, automated), "shop", "store", "shop", "store", "\nstringData:\n", "\nstringData:\n  added: hunter2-added\n"))

	discarded := w.propose(request(op.Step{Action: "annotate", Workload: "secret/db", Key: lastApplied, Remove: true}))
	_, err = w.Discard(t.Context(), ops, discarded.ID)
	must(t, err)
	w.wantNowhere(canary)
}

func TestRefusalsQuoteNoSecret(t *testing.T) {
	w := newWorld(t, files{"db.yaml": secret + web, "broken.yaml": replaced(secret, "name: db", "name: other", "password: ", "password:\t[")})
	w.wantRefusal(annotate(secretID, "password: hunter2-key", ""), model.ReasonInvalid, "not a valid annotation key")
	wantText(t, w.lastEvent().Detail, "(hidden) is not a valid annotation key")
	w.wantRefusal(annotate("Secret/db", "fluxcd.io/tag.app", "regexp:(hunter2-value"), model.ReasonInvalid, "")
	w.wantRefusal(annotate(secretID, "fluxcd.io/tag.app", "semver:hunter2-value"), model.ReasonInvalid, "")
	w.wantRefusal(annotate("shop:secret/other", "team", "hunter2-value"), model.ReasonNotFound, "broken.yaml")
	w.wantRefusal(w.edit("db.yaml", "\ndata:\n", "\ndata:\n  added: *hunter2\n"), model.ReasonRefused, "invalid YAML")
	w.wantRefusal(w.edit("db.yaml", "(hidden)\nstringData", "hunter2-new\nstringData"), model.ReasonRefused, "only in git")
	w.wantNowhere(canary)
}

func TestFailedChangesKeepNoSecret(t *testing.T) {
	w := newWorld(t, files{"db.yaml": secret + web})
	w.remote.Hook(t, "pre-receive", `read old new ref; echo "found secrets:"; git grep -h hunter2 $new; exit 1`)
	for _, request := range []op.Request{
		annotate(secretID, lastApplied, "hunter2-typed"),
		w.edit("db.yaml", "\nstringData:\n", "\nstringData:\n  added: hunter2-added\n"),
	} {
		failed := w.commit(w.propose(request).ID, model.StateFailed)
		wantText(t, failed.Note, "password: (hidden)")
		equal(t, "can retry", failed.CanRetry(), false)
	}
	harmless := w.commit(w.propose(w.edit("db.yaml", "replicas: 2", "replicas: 3")).ID, model.StateFailed)
	w.wantNowhere(canary)
	w.remote.Hook(t, "pre-receive", "")
	w.commit(w.retry(harmless.ID).ID, model.StateCommitted)
	w.wantFile("db.yaml", secret+replaced(web, "replicas: 2", "replicas: 3"))
}

func TestEditAroundHiddenValues(t *testing.T) {
	broken := replaced(secret+web, "  replicas", "\treplicas")
	w := newWorld(t, files{"db.yaml": crlf(secret + web), "broken.yaml": broken, "slipped.yaml": replaced(secret, "  namespace", "\tnamespace")})
	for _, path := range []string{"db.yaml", "broken.yaml", "slipped.yaml"} {
		w.wantNothingToDo(w.edit(path))
	}
	w.wantRefusal(w.edit("db.yaml", "kind: Secret", "kind: ConfigMap"), model.ReasonRefused, "out of its Secret")
	w.wantRefusal(w.edit("db.yaml", "\ndata:", "\ndate:"), model.ReasonRefused, "out of its Secret")
	w.wantRefusal(w.edit("db.yaml", "  password: (hidden)\n", ""), model.ReasonRefused, "only in git")
	w.wantRefusal(w.edit("db.yaml", "\ndata:\n", "\ndata:\n  copy: (hidden)\n"), model.ReasonRefused, "line 9: (hidden) only stands for")

	w.applyWithLoss(w.edit("broken.yaml", "\treplicas", "  replicas"))
	w.wantFile("broken.yaml", secret+web)
	w.applyWithLoss(w.edit("slipped.yaml", "\tnamespace", "  namespace"))
	w.wantFile("slipped.yaml", secret)
	w.wantNowhere(canary)
}
