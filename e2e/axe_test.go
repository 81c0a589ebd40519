//go:build e2e

package e2e

import (
	"os"

	"github.com/chromedp/chromedp"
)

// axeScript is where .ci/install puts axe-core.
const axeScript = "../bin/axe/node_modules/axe-core/axe.min.js"

// checkAccessibility fails on each serious or critical finding of axe-core in the page as it stands.
func (b *browser) checkAccessibility(page string) {
	b.t.Helper()
	script, err := os.ReadFile(axeScript)
	if err != nil {
		b.t.Fatalf("%v; run .ci/install", err)
	}
	if !evaluate[bool](b, "!!window.axe") {
		b.run("load axe-core", chromedp.Evaluate[chromedp.Void](string(script)+";undefined"))
	}
	b.run("run axe-core", chromedp.Evaluate[chromedp.Void](`window.axeFindings = undefined;
		axe.run({resultTypes: ["violations"], preload: false}).then(
			result => result.violations.filter(v => v.impact === "serious" || v.impact === "critical")
				.map(v => v.id + " at " + v.nodes.slice(0, 3).map(n => n.target + ": " + n.failureSummary).join("\n")),
			failure => ["axe-core failed: " + failure],
		).then(findings => window.axeFindings = findings); undefined`))
	b.until("axe-core has finished", func() bool { return evaluate[bool](b, "!!window.axeFindings") })
	for _, finding := range evaluate[[]string](b, "window.axeFindings") {
		b.t.Errorf("%s: %s", page, finding)
	}
}
