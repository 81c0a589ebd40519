package change

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/store"
)

// Participant is a person, and what they did to a change. Verb is followed by "by".
type Participant struct{ Verb, Name string }

var eventVerbs = map[model.ChangeState]string{
	model.StateAwaiting: "sent for approval", model.StateApproved: "approved", model.StatePushing: "confirmed", model.StateDiscarded: "discarded",
}

// Participants says who did what to a change, in order, from its proposal on.
func (s *Service) Participants(ctx context.Context, c Change) (participants []Participant, err error) {
	proposers, err := s.store.Proposers(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	add := func(verb, name string) {
		if next := (Participant{verb, name}); verb != "" && !slices.Contains(participants, next) {
			participants = append(participants, next)
		}
	}
	verb := "proposed"
	for _, name := range slices.Compact(proposers) {
		add(verb, name)
		verb = "revised"
	}
	for event, err := range s.store.AllEvents(ctx, store.EventFilter{ChangeID: c.ID}) {
		if err != nil {
			return nil, err
		}
		// That event is in the name of whoever confirmed, since the host does not say who closed a pull request.
		if event.State != model.StateDiscarded || c.Note != closedOnHost {
			add(eventVerbs[event.State], event.Actor)
		}
	}
	// A confirmation that was refused before the push has no pushing event.
	if c.State == model.StateFailed && c.ConfirmedByJSON != nil {
		var confirmer Actor
		err = json.Unmarshal(c.ConfirmedByJSON, &confirmer)
		add(eventVerbs[model.StatePushing], confirmer.Name)
	}
	return participants, err
}
