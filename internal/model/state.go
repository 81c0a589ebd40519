package model

// ChangeState is a change's status, or what an audit event records.
type ChangeState string

// The states of a change.
const (
	StateProposed   ChangeState = "proposed"
	StatePushing    ChangeState = "pushing"
	StateInReview   ChangeState = "in-review"
	StateCommitted  ChangeState = "committed"
	StateFailed     ChangeState = "failed"
	StateDiscarded  ChangeState = "discarded"
	StateSuperseded ChangeState = "superseded"
)

// The states that only an event has.
const (
	// StateRefused is an attempt that one of Intact's own rules turned down.
	StateRefused ChangeState = "refused"
	// StateObserved is a commit that someone else made.
	StateObserved ChangeState = "observed"
	// StateAwaiting is a proposal sent to a second person for approval, and StateApproved is that approval.
	StateAwaiting ChangeState = "awaiting-approval"
	StateApproved ChangeState = "approved"
	// StateRecorded is anything that is no change, such as a sign-in.
	StateRecorded ChangeState = "recorded"
)

// EventStates lists the states that an event can have.
func EventStates() (names []string) {
	for _, state := range []ChangeState{StateCommitted, StateRefused, StateFailed, StateSuperseded, StateDiscarded, StatePushing, StateInReview, StateAwaiting, StateApproved, StateObserved, StateRecorded} {
		names = append(names, string(state))
	}
	return names
}

// Settled reports whether nothing more will happen to a change in this state.
func (s ChangeState) Settled() bool {
	return s != StateProposed && s != StatePushing && s != StateInReview
}
