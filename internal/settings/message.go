package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/intact/intact/internal/phrase"
)

// The limits of a commit message's template, and of what it produces.
const (
	maxTemplateBytes = 4 << 10
	maxMessageBytes  = 64 << 10
)

// MessageData is what the commitMessage template is given. Users' templates
// name its fields, so they are never renamed or removed.
type MessageData struct {
	// Subject and Body are those of the default message.
	Subject, Body string
	Updates       []MessageUpdate
}

// MessageUpdate is one container's release. From and To are whole references,
// and OldTag and NewTag are their tags.
type MessageUpdate struct {
	Workload, File, Container, Repository string
	From, To, OldTag, NewTag              string
}

// Message fills in the commitMessage template. It returns "" if there is none,
// or if it fails, gives no text or passes the limit of 64 KiB.
func (a Automation) Message(data MessageData) string {
	if a.message == nil {
		return ""
	}
	text, _ := render(a.message, data)
	return text
}

// boundedText is a buffer that refuses to grow past the limit of a message.
type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxMessageBytes {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(p)
}

func render(message *template.Template, data MessageData) (string, error) {
	var out boundedText
	if err := message.Execute(&out, data); err != nil {
		return "", err
	}
	text := strings.TrimSpace(strings.ToValidUTF8(out.text.String(), "\uFFFD"))
	if text == "" || strings.Contains(text, "\x00") {
		return "", errors.New("it gives no text")
	}
	return text, nil
}

// parseMessage accepts only templates whose work grows no faster than the
// number of updates, and tries them on one update and on two.
func parseMessage(text string) (*template.Template, error) {
	if len(text) > maxTemplateBytes {
		return nil, errors.New("it is longer than the limit of 4 KiB")
	}
	message, err := template.New("commitMessage").Parse(text)
	if err != nil {
		return nil, err
	}
	if message.Tree != nil {
		if err := checkTemplate(message.Root, false); err != nil {
			return nil, err
		}
	}
	update := MessageUpdate{"shop:deployment/web", "web.yaml", "app", "example.com/web", "example.com/web:1", "example.com/web:2", "1", "2"}
	for _, updates := range [][]MessageUpdate{{update}, {update, update}} {
		if _, err := render(message, MessageData{Subject: "Subject", Body: "Body", Updates: updates}); err != nil {
			return nil, err
		}
	}
	return message, nil
}

// None of these can make a value longer than its arguments.
var templateFunctions = []string{"and", "eq", "ge", "gt", "index", "le", "len", "lt", "ne", "not", "or"}

func checkTemplate(node parse.Node, inRange bool) error {
	switch n := node.(type) {
	case *parse.ListNode:
		if n != nil {
			return checkEach(n.Nodes, inRange)
		}
	case *parse.ActionNode:
		return checkTemplate(n.Pipe, inRange)
	case *parse.PipeNode:
		return checkEach(n.Cmds, inRange)
	case *parse.CommandNode:
		return checkEach(n.Args, inRange)
	case *parse.ChainNode:
		return checkTemplate(n.Node, inRange)
	case *parse.IfNode:
		return checkEach([]parse.Node{n.Pipe, n.List, n.ElseList}, inRange)
	case *parse.WithNode:
		return checkEach([]parse.Node{n.Pipe, n.List, n.ElseList}, inRange)
	case *parse.RangeNode:
		if inRange || len(n.Pipe.Cmds) != 1 || strings.TrimPrefix(n.Pipe.Cmds[0].String(), "$") != ".Updates" {
			return errors.New("range may only go over .Updates, and not inside another range")
		}
		return cmp.Or(checkTemplate(n.List, true), checkTemplate(n.ElseList, true))
	case *parse.TemplateNode:
		return errors.New("it may not call another template")
	case *parse.IdentifierNode:
		if !slices.Contains(templateFunctions, n.Ident) {
			return fmt.Errorf("the function %s is not available; use %s", n.Ident, phrase.List(templateFunctions))
		}
	}
	return nil
}

func checkEach[N parse.Node](nodes []N, inRange bool) error {
	for _, node := range nodes {
		if err := checkTemplate(node, inRange); err != nil {
			return err
		}
	}
	return nil
}
