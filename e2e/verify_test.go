//go:build e2e

package e2e

import "testing"

func TestVerifyReportsAForcePushAndATamperedRow(t *testing.T) {
	t.Parallel()
	c, remote, b := newConfigured(t), webRemote(t), newBrowser(t)
	c.serve("repositories:\n- {name: fleet, url: %q, branch: main}\n", remote.Path)
	verify := words("audit verify")
	button := func(phrases ...string) {
		t.Helper()
		b.open(c.url + "/audit")
		b.click("#verify")
		b.see("#verification", phrases...)
	}
	dropRelease := func(version string) (dropped string) {
		t.Helper()
		c.run(0, words(setImage(version)+" --yes"))
		dropped = remote.Tip(t)
		c.awaitIndexed(dropped)
		c.run(0, verify, "agree")
		remote.Git(t, "update-ref", "refs/heads/main", "main~")
		return dropped[:7]
	}
	button("The audit log and git agree")

	dropped := dropRelease("2")
	c.run(1, verify, "missing-commit", "rewrite", dropped)
	button("2 findings", dropped)
	b.fill("dialog [name=reason]", "A mistaken release")
	b.click("#acknowledge")
	b.see("#verification", "agree")
	c.run(0, words("audit --action acknowledge --json"), "A mistaken release")

	c.run(1, verify, dropRelease("3"))
	c.run(0, append(words("audit verify --acknowledge"), "Another one"), "agree", "Acknowledged earlier: 4 findings")

	c.query(`ALTER TABLE audit_events DISABLE TRIGGER audit_events_append_only`)
	c.query(`UPDATE audit_events SET actor = 'someone else' WHERE id = 2`)
	c.run(1, append(words("audit verify --acknowledge"), "Nothing to see"), "altered-event", "Event 2")
	if button("1 finding", "Event 2"); b.has("#acknowledge") {
		t.Error("the page offers to acknowledge an altered event")
	}
}
