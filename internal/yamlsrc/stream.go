package yamlsrc

import (
	"errors"
	"io"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// StreamedSize is the size in bytes from which [Stream] drops what its caller does not keep.
const StreamedSize = 256 << 10

// Visitor is given the root of each document, which is counted from 0.
type Visitor func(index int, root *yaml.Node)

// Stream is [Parse] for a caller that reads one document at a time, since nodes take 17 times the memory of
// their text. A visitor can ask the file about its document's nodes, and about the comments up to the next one.
// In a file that is [File.Streamed], each document is then emptied of all that the visitor did not keep.
//
// Some files take more than one attempt. Each begins with a call of start, which must forget the one before.
func Stream(src []byte, start func(*File) Visitor) (*File, error) {
	if len(src) >= StreamedSize {
		if f, err := read(src, start); !errors.Is(err, errSharedAnchor) {
			return f, err
		}
	}
	f, err := Parse(src)
	if err == nil {
		f.visitAll(start)
	}
	return f, err
}

// errSharedAnchor means that a document needs another, so that none can be dropped.
var errSharedAnchor = errors.New("an alias has its anchor in another document")

func (f *File) visitAll(start func(*File) Visitor) {
	visit := start(f)
	for i, root := range f.Documents {
		visit(i, root)
	}
}

// Streamed reports whether the documents have only what a visitor kept.
func (f *File) Streamed() bool { return f.stream != nil }

// Keep saves a node of the document being visited, with the keys and collections on the way to it.
// It does not save what the node contains.
func (f *File) Keep(n *yaml.Node) {
	if f.Streamed() {
		f.stream.wanted[n] = true
	}
}

// KeepDocument saves all of the document being visited.
func (f *File) KeepDocument() {
	if f.Streamed() {
		f.stream.wholeWanted = true
	}
}

// Drops reports whether the document being visited will lose the nodes that are not kept.
func (f *File) Drops() bool { return f.Streamed() && !f.stream.wholeWanted }

// stream is what has been kept so far.
type stream struct {
	visit       Visitor
	wanted      map[*yaml.Node]bool
	wholeWanted bool
	places      map[*yaml.Node]place
	blocks      map[*yaml.Node]Block
}

func (f *File) startStream(start func(*File) Visitor) {
	f.stream = &stream{wanted: map[*yaml.Node]bool{}, places: map[*yaml.Node]place{}, blocks: map[*yaml.Node]Block{}}
	f.stream.visit = start(f)
}

// visitLast gives the visitor the document that was just scanned, and drops what it does not keep.
func (f *File) visitLast() {
	s, index := f.stream, len(f.Documents)-1
	root := f.Documents[index]
	s.visit(index, root)
	if !s.wholeWanted {
		s.prune(root)
	}
	f.savePlaces(root)
	s.wholeWanted = false
	clear(s.wanted)
}

// prune reports whether n is wanted, or contains a node that is.
func (s *stream) prune(n *yaml.Node) bool {
	size := 1
	if n.Kind == yaml.MappingNode {
		size = 2
	}
	var kept []*yaml.Node
	for entry := range slices.Chunk(n.Content, size) {
		wanted := false
		for _, child := range entry {
			wanted = s.prune(child) || wanted
		}
		if wanted {
			kept = append(kept, entry...)
		}
	}
	n.Content = kept
	return len(kept) > 0 || s.wanted[n]
}

func (f *File) savePlaces(n *yaml.Node) {
	f.stream.places[n] = f.places[n]
	if block, ok := f.blocks[n]; ok {
		f.stream.blocks[n] = block
	}
	for _, child := range n.Content {
		f.savePlaces(child)
	}
}

// limitedInput ends the decoder's input once a document is past MaxValues, before its nodes fill the memory.
// Only the decoder's private state tells that; the test of the limit fails if an upgrade moves it.
type limitedInput struct {
	io.Reader
	tokens   reflect.Value
	before   int // the tokens of earlier documents
	exceeded bool
}

// A value takes about two of the parser's tokens.
const tokensPerValue = 2

func (in *limitedInput) watch(decoder *yaml.Decoder) {
	in.tokens = field(reflect.ValueOf(decoder), "parser", "parser", "tokens_parsed")
}

func (in *limitedInput) nextDocument() { in.before = number(in.tokens, 0) }

func (in *limitedInput) Read(p []byte) (int, error) {
	if in.exceeded = number(in.tokens, 0)-in.before > tokensPerValue*MaxValues; in.exceeded {
		return 0, io.ErrUnexpectedEOF
	}
	return in.Reader.Read(p)
}
