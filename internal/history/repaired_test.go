package history_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/postgres/pgtest"
	"github.com/intact/intact/internal/repair"
)

func TestDamageFollowsAnObjectToAnotherFile(t *testing.T) {
	t.Parallel()
	whole := func(name string) string { return deployment(name, "2") }
	damaged := func(name string) string { return strings.Replace(whole(name), " # one for each zone", "", 1) }
	inShop := func(src string) string { return strings.Replace(src, "\nspec:", "\n  namespace: shop\nspec:", 1) }
	r := newReplica(t, gittest.New(t, map[string]string{
		"both.yaml":      deployment("web", "1") + "---\n" + deployment("cart", "1"),
		"other/web.yaml": damaged("web"),
	}), pgtest.URL(t))
	r.remote.Commit(t, "Release", map[string]string{"both.yaml": damaged("web") + "---\n" + damaged("cart")})
	for _, step := range []struct {
		name  string
		files map[string]string // an empty one is deleted
		want  repair.State
	}{
		{"Move one", map[string]string{"both.yaml": damaged("web"), "cart.yaml": damaged("cart")}, repair.NotRepaired},
		{"Mend the one that stayed", map[string]string{"both.yaml": whole("web")}, repair.PartlyRepaired},
		{"Mend the one that moved", map[string]string{"cart.yaml": whole("cart")}, repair.Repaired},
		{"Move both to a namespace", map[string]string{"both.yaml": "", "cart.yaml": "", "shop.yaml": inShop(whole("cart")) + "---\n" + inShop(damaged("web"))}, repair.PartlyRepaired},
		{"Retire both, but not the namesake", map[string]string{"shop.yaml": ""}, repair.Superseded},
	} {
		r.inCheckout(step.name, func(dir string) {
			for name, content := range step.files {
				if r.write(dir, name, content); content == "" {
					r.check(os.Remove(filepath.Join(dir, name)))
				}
			}
		})
		r.catchUp()
		commits, err := r.db.DamagingCommits(t.Context(), r.changes.Repository().ID)
		r.check(err)
		states, err := r.watcher.States(t.Context(), commits)
		r.check(err)
		var got []string
		for _, damage := range states {
			if damage.Subject == "Release" {
				got = append(got, string(damage.State))
			}
		}
		r.want(step.name, got, string(step.want))
	}
}
