package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"

	"github.com/riverqueue/river"
)

const (
	requestTimeout = 15 * time.Second
	// With the waits of NextRetry, these span about three days.
	maxAttempts = 25
	maxWait     = 4 * time.Hour
)

// delivery is a job's arguments. It names the target, whose URL and secret stay out of the database.
type delivery struct {
	// ID is the same on every attempt, so that a receiver can drop a repeat.
	ID     string `json:"id"`
	Target string `json:"target"`
	Notice notice `json:"notice"`
}

func (delivery) Kind() string { return "notice" }

type deliveryWorker struct {
	river.WorkerDefaults[delivery]
	*Notifier
}

// NextRetry waits a second, and then four times as long each time, give or take a tenth.
func (deliveryWorker) NextRetry(job *river.Job[delivery]) time.Time {
	wait := min(time.Second<<(2*min(max(job.Attempt-1, 0), 10)), maxWait)
	return time.Now().Add(wait*9/10 + rand.N(wait/5))
}

func (c deliveryWorker) Work(ctx context.Context, job *river.Job[delivery]) error {
	target, known := c.target(job.Args.Target)
	if !known {
		return fmt.Errorf("there is no target %q", job.Args.Target)
	}
	pause, err := c.store.NoticePause(ctx, target.Name)
	if err != nil {
		return err
	}
	if pause > 0 {
		return river.JobSnooze(pause)
	}
	err = c.send(ctx, target, job.Args)
	if err == nil {
		// To fail the job now would send the notice twice.
		c.warn(ctx, "record a notification", c.store.RecordDelivery(ctx, target.Name))
		return nil
	}
	if ctx.Err() != nil {
		return err
	}
	refused, _ := errors.AsType[refusal](err)
	gone := refused.status == http.StatusGone
	if gone || job.Attempt >= job.MaxAttempts {
		err = fmt.Errorf("%w; the notice was dropped", err)
	}
	c.log.Warn("cannot deliver a notification", "target", target.Name, "attempt", job.Attempt, "error", err)
	c.warn(ctx, "record a notification", c.store.RecordDeliveryFailure(ctx, target.Name, err.Error(), refused.pause))
	if gone {
		return river.JobCancel(err)
	}
	return err
}

// send returns only errors that are safe to show: any part of the URL may be a secret, and an answer may echo it.
func (n *Notifier) send(ctx context.Context, target Target, d delivery) error {
	address, key, err := target.credentials()
	if err != nil {
		return err
	}
	body, err := target.Format.encode(d.Notice)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return withoutAddress(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Intact")
	if target.Format == Generic {
		sign(request.Header, key, d.ID, body)
	}
	response, err := n.http.Do(request)
	if err != nil {
		return withoutAddress(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return refusal{status: response.StatusCode, pause: retryAfter(response.Header.Get("Retry-After"))}
	}
	return nil
}

func (f Format) encode(n notice) ([]byte, error) {
	if f == Slack {
		return json.Marshal(slackMessageOf(n))
	}
	return json.Marshal(n)
}

// sign follows the Standard Webhooks specification.
func sign(header http.Header, key []byte, id string, body []byte) {
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%s.%s", id, timestamp, body)
	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", timestamp)
	header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}

func retryAfter(value string) (pause time.Duration) {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		pause = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(value); err == nil {
		pause = time.Until(date)
	}
	return min(max(pause, 0), maxWait)
}

// refusal is an answer other than 2xx.
type refusal struct {
	status int
	pause  time.Duration
}

func (r refusal) Error() string {
	answer := fmt.Sprintf("the target answered %d %s", r.status, http.StatusText(r.status))
	switch {
	case r.status/100 == 3:
		return answer + "; redirects are not followed, so configure the final url"
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden, r.status == http.StatusNotFound:
		return answer + "; check that its url and secret are still valid"
	}
	return answer
}

func withoutAddress(err error) error {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the target's host name cannot be resolved")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("the target's certificate is expired, for another name, or from an authority that is not trusted")
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return errors.New("the target did not answer in time")
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("the target cannot be reached: %w", errno)
	}
	return errors.New("the connection to the target ended without an HTTP answer")
}
