package auth

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/config"
	"github.com/intact/intact/store"
)

const maxNameLength = 256

// peer is the other end of the connection. No header affects it.
func peer(r *http.Request) netip.Addr {
	address, _ := netip.ParseAddrPort(r.RemoteAddr)
	return address.Addr().Unmap().WithZone("")
}

func (a *Authenticator) actorFromProxy(r *http.Request) (change.Actor, error) {
	proxy := a.config.Login.Proxy
	userHeader := cmp.Or(proxy.UserHeader, "X-Forwarded-User")
	names := r.Header.Values(userHeader)
	switch trusted := slices.ContainsFunc(proxy.Trusted, func(n config.Network) bool { return n.Contains(peer(r)) }); {
	case !trusted && len(names) > 0:
		return change.Actor{}, a.failed(r, fmt.Sprintf("%s is not among the trusted addresses of the sign-in proxy, so its %s header counts for nothing", peer(r), userHeader))
	case !trusted:
		return change.Actor{}, ErrSignedOut
	case len(names) == 0 && r.Header.Get("Authorization") != "":
		return change.Actor{}, &Failure{fmt.Sprintf("this is no token of Intact's, which start with %s, and the sign-in proxy named no user in %s", store.TokenPrefix, userHeader)}
	// With two, one is the visitor's own, and the proxy has added to it.
	case len(names) != 1 || strings.TrimSpace(names[0]) == "" || len(names[0]) > maxNameLength:
		return change.Actor{}, &Failure{"the sign-in proxy must name exactly one user in " + userHeader}
	}
	var groups []string
	for _, list := range r.Header.Values(cmp.Or(proxy.GroupsHeader, "X-Forwarded-Groups")) {
		for group := range strings.SplitSeq(list, ",") {
			groups = append(groups, strings.TrimSpace(group))
		}
	}
	user := newUser(Proxy, names[0], names[0], r.Header.Get(cmp.Or(proxy.EmailHeader, "X-Forwarded-Email")), groups)
	return a.actorOf(user), a.config.Store.RecordProxyLogin(r.Context(), user, a.SessionLifetime(), loginEvent(r, user))
}
