package handlers_test

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

const maxPageSize = 2_000_000

var (
	tags     = regexp.MustCompile(`<[^>]*>`)
	lossLink = regexp.MustCompile(`<a class="mono" href="([^"#]+)#([^"]+)">`)
)

// allParts follows a list's Next links, and returns its parts without their markup.
func (s *site) allParts(path, list string) string {
	s.t.Helper()
	next := regexp.MustCompile(`(?s)data-list="` + list + `">(.*?)<nav class="pager" aria-label="Parts of the ` + list + `">(.*?)</nav>`)
	var all strings.Builder
	for path != "" {
		page := s.get(path).is(http.StatusOK)
		if len(page.body) > maxPageSize {
			s.t.Fatalf("%s has %d bytes", path, len(page.body))
		}
		part := next.FindStringSubmatch(page.body)
		if part == nil {
			s.t.Fatalf("%s does not show its %s in parts", path, list)
		}
		all.WriteString(html.UnescapeString(tags.ReplaceAllString(part[1], "")))
		_, link, _ := strings.Cut(part[2], `rel="next" href="`)
		path, _, _ = strings.Cut(html.UnescapeString(link), "#")
	}
	return all.String()
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func wantEach(t *testing.T, text, format string, count int) {
	t.Helper()
	for i := range count {
		_, rest, found := strings.Cut(text, fmt.Sprintf(format, i))
		if text = rest; !found {
			t.Fatalf("no part has "+format+" in its turn", i)
		}
	}
}

func TestTheReportOfAHugeCommitComesInParts(t *testing.T) {
	t.Parallel()
	const count = 2500
	before, after := oneWorkload(), map[string]string{}
	before["table.yaml"], after["table.yaml"] = numbered("key%d.: \"<&>\" # note %[1]d.\n", count), numbered("key%d.: \"\t\u200b\"\n", count)
	before["line.json"], after["line.json"] = "{}", `{"text": "`+numbered("\u200bword%d.", 25_000)+`"}`
	for i := range 45 {
		name := fmt.Sprintf("%s/%d.yaml", strings.Repeat("&", 200), i)
		before[name], after[name] = "a: 1 # gone\n", "a: 2\n"
	}
	s := newSite(t, before)
	s.check(s.watcher.CatchUp(t.Context()))
	hash := s.remote.Commit(t, "Rewrite it all", after)
	s.refresh()
	s.check(s.watcher.CatchUp(t.Context()))

	event := regexp.MustCompile(`/audit/\d+`).FindString(s.get("/audit").main())
	wantEach(t, s.allParts(event, "losses"), "# note %d.", count)
	wantEach(t, s.allParts(event, "fields"), `key249%d.`, 10)
	rows := s.allParts(event+"?whole=true", "diff")
	wantEach(t, rows, "key%d.", count)
	if got := strings.Count(rows, "word"); got < 24_500 || !strings.Contains(rows, "word24999.") {
		t.Errorf("the parts have %d words of the long line", got) // a row may end inside one
	}

	last := s.get("/commits/" + hash + "?losses=999").is(http.StatusOK)
	links := lossLink.FindAllStringSubmatch(last.body, -1)
	if len(last.body) > maxPageSize || len(links) == 0 {
		t.Fatalf("the commit's page has %d bytes and %d links to losses", len(last.body), len(links))
	}
	link := links[len(links)-1]
	s.get(html.UnescapeString(link[1])).is(http.StatusOK, `id="`+link[2]+`"`, "key2499.")
}

func TestAWholeFileComesInPartsWithItsSecretsHidden(t *testing.T) {
	t.Parallel()
	const count = 6000
	files := oneWorkload()
	files["web.yaml"] += "---\n" + numbered("key%d.: value\n", count) + "---\nkind: Secret\nmetadata: {name: db}\nstringData: {password: hunter2}\n"
	s := newSite(t, files)
	preview := s.propose("automate").is(http.StatusOK, "?whole=true").lacks("key5000.")
	rows := s.allParts(preview.path+"?whole=true", "diff")
	wantEach(t, rows, "key%d.", count)
	if strings.Contains(rows, "hunter2") || !strings.Contains(rows, "password: (hidden)") {
		t.Error("the Secret's value is not hidden")
	}
}
