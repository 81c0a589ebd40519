package access_test

import (
	"testing"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/model"
)

func TestAreaIsWhereGrantAndScopeMeet(t *testing.T) {
	t.Parallel()
	bindings := []access.Binding{
		{Groups: []string{access.Everyone}, Grant: access.Grant{Role: access.Viewer, Repositories: []string{"fleet"}}},
		{Groups: []string{"shop"}, Grant: access.Grant{Role: access.Operator, Paths: []string{"apps/*/shop"}, Namespaces: []string{"shop"}}},
		{Groups: []string{"root"}, Grant: access.Grant{Role: access.Admin}},
	}
	shop, root := access.RightsOf(bindings, []string{"shop"}), access.RightsOf(bindings, []string{"root"})
	scoped := func(rights access.Rights, scope access.Grant) access.Rights {
		rights.Scope = &scope
		return rights
	}
	cart := model.Place{File: "apps/prod/shop/cart.yaml", Namespace: "shop"}
	for name, c := range map[string]struct {
		rights access.Rights
		role   access.Role
		place  model.Place
		want   bool
	}{
		"own place":             {shop, access.Operator, cart, true},
		"a higher role":         {shop, access.Admin, cart, false},
		"a folder's namesake":   {shop, access.Operator, model.Place{File: "apps/prod/shop-old/cart.yaml", Namespace: "shop"}, false},
		"another namespace":     {shop, access.Operator, model.Place{File: cart.File, Namespace: "payments"}, false},
		"no namespace":          {shop, access.Operator, model.Place{File: cart.File}, false},
		"everyone views":        {access.RightsOf(bindings, nil), access.Viewer, cart, true},
		"nobody":                {access.Rights{}, access.Viewer, cart, false},
		"an unknown role":       {access.Rights{Grants: []access.Grant{{Role: "owner"}}}, access.Viewer, cart, false},
		"admin includes":        {root, access.Operator, cart, true},
		"a scope narrows":       {scoped(root, access.Grant{Role: access.Viewer}), access.Operator, cart, false},
		"a scope never widens":  {scoped(shop, access.Grant{Role: access.Admin}), access.Admin, cart, false},
		"a scope's repository":  {scoped(root, access.Grant{Role: access.Admin, Repositories: []string{"other"}}), access.Viewer, cart, false},
		"a scope that holds it": {scoped(root, access.Grant{Role: access.Operator, Paths: []string{"apps"}}), access.Operator, cart, true},
	} {
		if got := c.rights.Area(c.role, "fleet").Covers(c.place); got != c.want {
			t.Errorf("%s: covered is %t", name, got)
		}
	}
	if shop.Everywhere(access.Viewer) || !root.Everywhere(access.Admin) || scoped(root, access.Grant{Role: access.Admin, Paths: []string{"apps"}}).Everywhere(access.Viewer) {
		t.Error("only a grant and a scope with no limits hold everywhere")
	}
}
