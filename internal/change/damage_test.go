package change_test

import (
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/forge/hosttest"
	"github.com/intact/intact/internal/model"
)

func TestOnlyWhatOthersAddToAPullRequestIsDamage(t *testing.T) {
	const listed = "# First.\na: 1\n# Second.\nb: 2\n"
	for name, style := range map[string]hosttest.Style{"merge": hosttest.MergeCommit, "squash": hosttest.Squash, "rebase": hosttest.Rebase} {
		for how, want := range map[string][]int{"alone": nil, "shared": {2}} {
			t.Run(name+"/"+how, func(t *testing.T) {
				w := newPullWorld(t)
				w.outside(files{"list.yaml": listed})
				w.poll()
				c := w.propose(w.edit("web.yaml", "1.0.0", "2.0.0", "  # peak load", ""))
				c = w.confirm(c.ID, api.Confirmation{AcceptLoss: true}, model.StateInReview)
				if how == "shared" {
					w.addTo(c, "list.yaml", "a: 1\nb: 3\n")
				}
				w.host.Merge(c.PullNumber, style)
				w.poll()
				commits, err := w.db.DamagingCommits(t.Context(), w.Repository().ID)
				must(t, err)
				var losses []int
				for _, commit := range commits {
					losses = append(losses, commit.Losses)
				}
				equal(t, "losses", losses, want)
			})
		}
	}
}
