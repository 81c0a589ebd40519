package api

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/policy"
)

// RepositoryList is the repositories of which the caller may see anything.
type RepositoryList struct {
	Repositories []Repository `json:"repositories"`
}

// Repository is one branch and its health.
type Repository struct {
	Name         string      `json:"name"`
	Location     string      `json:"location"`
	Branch       string      `json:"branch"`
	Automation   policy.Mode `json:"automation"`
	PullRequests bool        `json:"pull_requests"`
	// Revision and Fetched are those of the last fetch that succeeded, and Error is why the latest did not.
	Revision  string    `json:"revision,omitempty"`
	Fetched   time.Time `json:"fetched,omitzero"`
	Error     string    `json:"error,omitempty"`
	Workloads int       `json:"workloads"`
	Problems  int       `json:"problems"`
}

// Account is who the caller is. Token and Scope are given for a caller with an API token.
type Account struct {
	Name   string         `json:"name"`
	Email  string         `json:"email"`
	Groups []string       `json:"groups"`
	Roles  []access.Grant `json:"roles"`
	Token  string         `json:"token,omitempty"`
	Scope  *access.Grant  `json:"scope,omitempty"`
}

// TokenList is the API tokens in force, without their secrets.
type TokenList struct {
	Tokens []Token `json:"tokens"`
}

// Verification is the verdict on the audit log.
type Verification struct {
	OK bool `json:"ok"`
	AuditReport
}

// Acknowledgement accepts a rewrite of history.
type Acknowledgement struct {
	Reason string `json:"reason"`
	// Findings are the IDs of those to accept. Nil is all that there are now.
	Findings []string `json:"findings,omitzero"`
}

// Settings is the configuration in force, and what is wrong with it.
type Settings struct {
	Problems      []SettingProblem `json:"problems"`
	Sections      []SettingSection `json:"sections"`
	Notifications []TargetStatus   `json:"notifications,omitempty"`
}

// SettingProblem is one thing for an admin to put right.
type SettingProblem struct {
	Subject string `json:"subject"`
	Message string `json:"message"`
}

// SettingSection is settings that belong together. They are for reading, and their wording may change.
type SettingSection struct {
	Title    string    `json:"title"`
	Settings []Setting `json:"settings"`
}

// Setting is a name and its value.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Repositories lists the server's repositories.
func (c *Client) Repositories(ctx context.Context) (RepositoryList, error) {
	return get[RepositoryList](ctx, c, "/repositories")
}

// Approve consents to a proposal of someone else's.
func (c *Client) Approve(ctx context.Context, id string) (Change, error) {
	return post[Change](ctx, c, changePath(id)+"/approve", struct{}{})
}

// Verify checks the audit log against itself and against git.
func (c *Client) Verify(ctx context.Context) (Verification, error) {
	return post[Verification](ctx, c, "/audit/verify", struct{}{})
}

// Acknowledge accepts findings, and verifies again.
func (c *Client) Acknowledge(ctx context.Context, request Acknowledgement) (Verification, error) {
	return post[Verification](ctx, c, "/audit/acknowledge", request)
}

// Tokens lists the caller's API tokens, or everyone's for an admin.
func (c *Client) Tokens(ctx context.Context) (TokenList, error) {
	return get[TokenList](ctx, c, "/tokens")
}

// CreateToken returns a new API token with its secret.
func (c *Client) CreateToken(ctx context.Context, request TokenRequest) (Token, error) {
	return post[Token](ctx, c, "/tokens", request)
}

// RevokeToken ends an API token.
func (c *Client) RevokeToken(ctx context.Context, id string) (Token, error) {
	return decode[Token](c.send(ctx, http.MethodDelete, "/tokens/"+url.PathEscape(id), nil))
}

// TokenRequest asks for an API token. Its role and scope narrow the owner's permissions.
type TokenRequest struct {
	Name string `json:"name"`
	access.Grant
	Days int `json:"days,omitempty"`
}

// Token is an API token. Only a new one has its Secret.
type Token struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Owner string `json:"owner"`
	access.Grant
	Created  time.Time  `json:"created"`
	Expires  time.Time  `json:"expires"`
	LastUsed *time.Time `json:"last_used,omitempty"`
	Secret   string     `json:"token,omitempty"`
}

// TargetStatus is how a target is doing, across all replicas. It contains neither its URL nor its secret.
type TargetStatus struct {
	Name         string   `json:"name"`
	Format       string   `json:"format"`
	Topics       []string `json:"topics,omitempty"`
	Repositories []string `json:"repositories,omitempty"`
	// Problem says why the URL or the secret cannot be used, if so.
	Problem     string     `json:"problem,omitempty"`
	LastSuccess *time.Time `json:"last_success,omitempty"`
	LastFailure *time.Time `json:"last_failure,omitempty"`
	// Cause is that of the last failure.
	Cause   string `json:"cause,omitempty"`
	Waiting int    `json:"waiting"`
}

// Failing reports whether the latest attempt failed.
func (s TargetStatus) Failing() bool {
	return s.LastFailure != nil && (s.LastSuccess == nil || s.LastFailure.After(*s.LastSuccess))
}
