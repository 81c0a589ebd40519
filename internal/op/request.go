package op

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/phrase"
)

// Request asks for one operation. Its JSON form, which has the operation under its
// key beside the options, is stored and is the body that the API accepts.
type Request struct {
	Operation Operation
	Options
}

// Options go with any operation.
type Options struct {
	// Environment aims the operation at one environment, and Override lets it add to that one's overlay.
	Environment string `json:"environment,omitempty"`
	Override    bool   `json:"override,omitempty"`
	// Force passes the guards that the operation says it does.
	Force bool `json:"force,omitempty"`
	// Message replaces the suggested commit message.
	Message string `json:"message,omitempty"`
	// SeenAt is the commit at which its workloads were chosen. It keeps the request on the same one of several with one ID.
	SeenAt string `json:"seen_at,omitempty"`
	// Skipped is what was left out when the request was resolved. A client does not send it.
	Skipped []model.Skip `json:"skipped,omitempty"`
}

func (r Request) kind() (Kind, bool) {
	at := slices.IndexFunc(kinds, func(kind Kind) bool { return kind.Type == reflect.TypeOf(r.Operation) })
	if at < 0 {
		return Kind{}, false
	}
	return kinds[at], true
}

// MarshalJSON implements [json.Marshaler].
func (r Request) MarshalJSON() ([]byte, error) {
	var fields map[string]json.RawMessage
	options, err := json.Marshal(r.Options)
	if err == nil {
		err = json.Unmarshal(options, &fields)
	}
	if kind, known := r.kind(); known && err == nil {
		fields[kind.Key], err = json.Marshal(r.Operation)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

// UnmarshalJSON refuses a field that it does not know, since a misspelt one would change
// what is committed. With no operation, or several, the request does not validate.
func (r *Request) UnmarshalJSON(text []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}
	var given []Operation
	for _, kind := range kinds {
		if value, ok := fields[kind.Key]; ok && !slices.Contains([]string{"null", `""`, "[]"}, string(value)) {
			operation, err := kind.decode(value)
			if err != nil {
				return fmt.Errorf("%s: %w", kind.Key, err)
			}
			given = append(given, operation)
		}
		delete(fields, kind.Key)
	}
	if *r = (Request{}); len(given) == 1 {
		r.Operation = given[0]
	}
	options, _ := json.Marshal(fields) // it was read from JSON
	return decodeStrictly(options, &r.Options)
}

func decodeStrictly[T any](text []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// IsInternal reports whether only Intact itself may make the request.
func (r Request) IsInternal() bool {
	kind, _ := r.kind()
	return kind.Internal || r.Skipped != nil
}

// ErrNoOperation refuses a request that has none, or several.
func ErrNoOperation() error {
	var keys []string
	for _, kind := range kinds {
		if !kind.Internal {
			keys = append(keys, strconv.Quote(kind.Key))
		}
	}
	return model.Invalid("a change needs exactly one of %s", phrase.List(keys))
}

// Validate checks the request by itself.
func (r Request) Validate() error {
	if _, known := r.kind(); !known {
		return ErrNoOperation()
	}
	if _, takes := r.Operation.(aimed); r.Environment != "" && !takes || r.Override && r.Environment == "" {
		return model.Invalid(`"environment" goes with "operations" or "update", and "override" with "environment"`)
	}
	if r.SeenAt != "" && !fullHash.MatchString(r.SeenAt) {
		return model.Invalid(`"seen_at" must be the full hash of a commit`)
	}
	if operation, ok := r.Operation.(validator); ok {
		return operation.validate()
	}
	return nil
}

// Info describes a valid request.
func (r Request) Info() Info {
	info := r.Operation.Describe(r.Force)
	info.Base = cmp.Or(info.Base, r.SeenAt)
	if r.Environment != "" {
		info.Environments = []string{r.Environment}
	}
	return info
}

// Resolve fills in what the request left open, so that it means the same at a later commit.
func (r Request) Resolve(ctx context.Context, in Input) (Request, error) {
	if operation, ok := r.Operation.(resolver); ok {
		in.Request = r
		return operation.resolve(ctx, in)
	}
	return r, nil
}

// MovePaths returns the request with every path in it passed through move.
func (r Request) MovePaths(move func(string) string) Request {
	if operation, ok := r.Operation.(mover); ok {
		r.Operation = operation.movePaths(move)
	}
	return r
}

// Amend returns the request with those parts of an amendment that apply to it.
func (r Request) Amend(amendment Amendment) Request {
	if operation, ok := r.Operation.(amender); ok {
		r.Operation = operation.amend(amendment)
	}
	return r
}

func moveTargets(targets []model.Target, move func(string) string) []model.Target {
	targets = slices.Clone(targets)
	for i, target := range targets {
		targets[i] = target.Moved(move)
	}
	return targets
}
