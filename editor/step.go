package editor

// Key returns the key that the step selects, if it is a [Key].
func (s Step) Key() (string, bool) { return s.key, s.kind == keyStep }

// Index returns the position that the step selects, if it is an [Index].
func (s Step) Index() (int, bool) { return s.index, s.kind == indexStep }

// Inside returns the document that the step selects, if it is an [Inside].
func (s Step) Inside() (int, bool) { return s.index, s.kind == insideStep }
