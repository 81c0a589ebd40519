package notify

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/shorten"
	"github.com/intact/intact/store"
)

const (
	// A target that returns to the configuration is not told what happened longer ago than this.
	maxEventAge = 72 * time.Hour
	// These keep a notice small, however large its change.
	maxTextLength = 500
	maxWorkloads  = 20
)

// noticeType is a topic and an occasion, with a full stop between.
type noticeType string

const (
	released    noticeType = "release.committed"
	awaiting    noticeType = "approval.requested"
	inReview    noticeType = "approval.pull_request"
	offered     noticeType = "approval.offered"
	damaged     noticeType = "damage.observed"
	failed      noticeType = "failure.change"
	forcePushed noticeType = "failure.rewrite"
)

func (t noticeType) topic() Topic {
	topic, _, _ := strings.Cut(string(t), ".")
	return Topic(topic)
}

// notice is the body of a generic webhook, and what a Slack message is made from.
type notice struct {
	Type      noticeType `json:"type"`
	Timestamp time.Time  `json:"timestamp"`
	Data      noticeData `json:"data"`
}

type noticeData struct {
	Repository  string   `json:"repository"`
	Actor       string   `json:"actor"`
	Action      string   `json:"action"`
	Summary     string   `json:"summary"`
	Detail      string   `json:"detail,omitempty"`
	Event       int64    `json:"event,omitempty"`
	Change      string   `json:"change,omitempty"`
	Commit      string   `json:"commit,omitempty"`
	Workloads   []string `json:"workloads,omitempty"`
	Unlisted    int      `json:"more_workloads,omitempty"`
	Losses      int      `json:"losses"`
	URL         string   `json:"url,omitempty"`
	PullRequest string   `json:"pull_request,omitempty"`
}

func typeOf(e store.Event) (_ noticeType, worthTelling bool) {
	switch e.State {
	case model.StateCommitted:
		return released, slices.Contains([]string{
			string(model.ActionSetImage), string(model.ActionSetChart), string(model.ActionSetPolicyImage), string(op.ActionRollback), string(op.ActionRelease), string(op.ActionPromote),
		}, e.Action)
	case model.StateAwaiting:
		return awaiting, true
	case model.StateInReview:
		return inReview, true
	case model.StateObserved:
		return damaged, e.Losses > 0
	case model.StateFailed:
		return failed, true
	}
	return forcePushed, e.Action == change.ActionRewrite
}

// compose picks the updates that a target subscribes to.
func (n *Notifier) compose(target Target, updates store.Updates) []store.Announcement {
	job := func(message notice) *river.InsertManyParams {
		return &river.InsertManyParams{
			Args:       delivery{ID: "msg_" + rand.Text(), Target: target.Name, Notice: message},
			InsertOpts: &river.InsertOpts{Queue: target.queue()},
		}
	}
	var announcements []store.Announcement
	for _, event := range updates.Events {
		if message, ok := n.eventNotice(event); ok && target.wants(message) && time.Since(event.Time) < maxEventAge {
			announcements = append(announcements, store.Announcement{Job: job(message)})
		}
	}
	for _, offer := range updates.Offers {
		var request op.Request
		err := json.Unmarshal(offer.RequestJSON, &request)
		release, isRelease := request.Operation.(op.Release)
		if err != nil || !isRelease {
			n.log.Warn("cannot read an offer to announce it", "change", offer.ID)
			continue
		}
		var announcement store.Announcement
		for _, update := range release.Updates {
			announcement.Subjects = append(announcement.Subjects, fmt.Sprintf("%q %q %q %q", offer.Repository, update.File, update.Workload, update.To))
		}
		if message := n.offerNotice(offer, release); target.wants(message) && !offer.Past {
			announcement.Job = job(message)
		}
		announcements = append(announcements, announcement)
	}
	return announcements
}

func (n *Notifier) eventNotice(e store.Event) (_ notice, worthTelling bool) {
	kind, worthTelling := typeOf(e)
	if !worthTelling {
		return notice{}, false
	}
	data := noticeData{
		Repository: e.Repository, Actor: shorten.Runes(e.Actor, maxTextLength), Action: e.Action, Summary: shorten.Runes(e.Summary, maxTextLength), Detail: shorten.Runes(e.Detail, maxTextLength),
		Event: e.ID, Change: e.ChangeID, Commit: e.CommitHash, Losses: e.Losses, URL: n.link("audit", strconv.FormatInt(e.ID, 10)),
	}
	data.list(e.Workloads)
	if kind.topic() == Approval {
		data.URL = n.link("changes", e.ChangeID)
	}
	if words := strings.Fields(data.Detail); kind == inReview {
		if at := slices.IndexFunc(words, isWebURL); at >= 0 {
			data.PullRequest = words[at]
		}
	}
	return notice{Type: kind, Timestamp: e.Time.UTC(), Data: data}, true
}

func (n *Notifier) offerNotice(offer store.NewOffer, release op.Release) notice {
	data := noticeData{
		Repository: offer.Repository, Actor: change.Automation.Name, Action: string(op.ActionRelease), Summary: shorten.Runes(offer.Summary, maxTextLength),
		Detail: shorten.Runes(release.Held, maxTextLength), Change: offer.ID, Losses: offer.Losses, URL: n.link("changes", offer.ID),
	}
	var workloads []string
	for _, update := range release.Updates {
		workloads = append(workloads, update.Workload)
	}
	data.list(slices.Compact(slices.Sorted(slices.Values(workloads))))
	return notice{Type: offered, Timestamp: offer.CreatedAt.UTC(), Data: data}
}

func (f *noticeData) list(workloads []string) {
	for _, workload := range workloads[:min(len(workloads), maxWorkloads)] {
		f.Workloads = append(f.Workloads, shorten.Runes(workload, maxTextLength))
	}
	f.Unlisted = len(workloads) - len(f.Workloads)
}

func (n *Notifier) link(page, id string) string {
	if n.publicURL == nil {
		return ""
	}
	return n.publicURL.JoinPath(page, id).String()
}
