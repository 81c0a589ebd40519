package notify

import (
	"fmt"
	"strings"

	"github.com/intact/intact/internal/shorten"
)

type slackMessage struct {
	// Text is for push notifications, and for receivers that do not read blocks.
	Text        string       `json:"text"`
	Blocks      []slackBlock `json:"blocks"`
	UnfurlLinks bool         `json:"unfurl_links"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Verbatim stops Slack from making links and mentions of bare words.
	Verbatim bool `json:"verbatim"`
}

var (
	// Every explicit link and mention is in angle brackets. A shortened text stays within a block's 3,000 characters when escaped.
	slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// A message's own text has no verbatim switch, so a zero-width space breaks up what would be recognised.
	bareWordBreaks = strings.NewReplacer("@", "@\u200b", "#", "#\u200b", "://", ":\u200b//", ".", "\u200b.", "](", "]\u200b(")
)

func (t noticeType) title() string {
	switch t {
	case released:
		return "Released"
	case awaiting:
		return "Waiting for approval"
	case inReview:
		return "Waiting in a pull request"
	case offered:
		return "Waiting in the inbox"
	case damaged:
		return "A commit lost something"
	case forcePushed:
		return "History was rewritten"
	}
	return "Failed"
}

func slackMessageOf(n notice) slackMessage {
	data := n.Data
	about := []string{data.Repository}
	if n.Type != forcePushed {
		about = append(about, "by "+data.Actor)
	}
	if data.Commit != "" {
		about = append(about, fmt.Sprintf("commit %.7s", data.Commit))
	}
	if data.Losses > 0 {
		about = append(about, fmt.Sprintf("losses: %d", data.Losses))
	}
	workloads := shorten.Runes(strings.Join(data.Workloads, ", "), maxTextLength)
	if data.Unlisted > 0 {
		workloads += fmt.Sprintf(" and %d more", data.Unlisted)
	}
	if data.Detail == data.PullRequest {
		data.Detail = ""
	}
	links := strings.TrimSpace(slackLink(data.URL, "Open in Intact") + "  " + slackLink(data.PullRequest, "Open the pull request"))

	headline := "*" + n.Type.title() + ":* "
	message := slackMessage{Text: strings.TrimSpace(headline + slackEscapes.Replace(bareWordBreaks.Replace(data.Summary)) + " " + links)}
	for _, text := range []string{
		headline + slackEscapes.Replace(data.Summary), slackEscapes.Replace(shorten.Runes(strings.Join(about, " · "), maxTextLength)),
		slackEscapes.Replace(workloads), slackEscapes.Replace(data.Detail), links,
	} {
		if strings.TrimSpace(text) != "" {
			message.Blocks = append(message.Blocks, slackBlock{Type: "section", Text: slackText{Type: "mrkdwn", Text: text, Verbatim: true}})
		}
	}
	return message
}

func slackLink(address, label string) string {
	if address == "" {
		return ""
	}
	return "<" + slackEscapes.Replace(strings.ReplaceAll(address, "|", "%7C")) + "|" + label + ">"
}
