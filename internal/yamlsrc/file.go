// Package yamlsrc reads YAML and JSON, and knows which bytes each node and
// comment came from. It never writes YAML.
//
// A file that Parse accepts is safe to walk with aliases and merge keys
// followed: it has no cycle, and stays within MaxDepth and MaxAliasVisits.
// Offsets count bytes from the start of the source, a byte order mark
// included. Lines end at LF, CRLF or CR, as they do in a text editor.
package yamlsrc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The limits past which Parse refuses a file.
const (
	MaxFileSize    = 16 << 20  // bytes
	MaxDepth       = 200       // collections inside one another, with aliases followed
	MaxAliasVisits = 1_000_000 // nodes reached through aliases, in the whole file
	MaxValues      = 1_500_000 // keys, values and collections in one document, roughly counted
)

// File is a parsed source. It must not be changed, and may then be read from
// several goroutines.
type File struct {
	Source []byte
	// Documents contains the root node of each document. An empty document is a
	// null scalar; a file of only comments has no document.
	Documents []*yaml.Node

	lines    []int32 // where each line starts
	places   map[*yaml.Node]place
	blocks   map[*yaml.Node]Block
	comments []Comment
	aliased  bool
	lenient  bool
	stream   *stream
}

// Span is the byte range Source[Start:End].
type Span struct{ Start, End int }

// Comment is one comment, from its '#' to the end of its line.
type Comment struct {
	Span     Span
	Line     int
	Text     string
	Trailing bool // something else comes before it on its line
}

// Parse reads every document in src, which it keeps. Any error is an *Error.
func Parse(src []byte) (*File, error) { return read(src, nil) }

// read streams the documents if start is set.
func read(src []byte, start func(*File) Visitor) (*File, error) {
	if len(src) == 0 {
		// A decoder takes several kilobytes, whatever its input.
		return newFile(src), nil
	}
	if err := CheckText(src); err != nil {
		return nil, err
	}
	if IsJSON(bytes.TrimPrefix(src, []byte(BOM))) {
		f, err := parseJSON(src)
		if err == nil && start != nil {
			f.visitAll(start)
		}
		return f, err
	}
	if at := strayBOM(src); at >= 0 {
		return nil, newFile(src).errorAt(at, ReasonEncoding, "a byte order mark starts this line, as when two files are joined; remove it")
	}
	f, err := parse(src, src, start)
	if err != nil && !errors.Is(err, errSharedAnchor) {
		return parsePatched(src, err, start)
	}
	return f, err
}

// CheckText refuses what cannot be read whatever its syntax: input that is too
// large or is not UTF-8. Any error is an *Error.
func CheckText(src []byte) error {
	if len(src) > MaxFileSize {
		return &Error{Line: 1, Column: 1, Reason: ReasonLimit,
			Message: fmt.Sprintf("the file is larger than the limit of %d MiB; split it", MaxFileSize>>20)}
	}
	if len(src) >= 2 && (string(src[:2]) == "\xff\xfe" || string(src[:2]) == "\xfe\xff" || src[0] == 0 || src[1] == 0) {
		return &Error{Line: 1, Column: 1, Reason: ReasonEncoding, Message: "the file is UTF-16 or binary; save it as UTF-8"}
	}
	if utf8.Valid(src) {
		return nil
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(src[at:])
		if r == utf8.RuneError && size == 1 {
			return newFile(src).errorAt(at, ReasonEncoding, "a byte on this line is not valid UTF-8; save the file as UTF-8")
		}
		at += size
	}
}

func newFile(src []byte) *File {
	f := &File{Source: src, lines: make([]int32, 1, bytes.Count(src, []byte{'\n'})+1)}
	for i, c := range src {
		if c == '\n' || c == '\r' && (i+1 == len(src) || src[i+1] != '\n') {
			f.lines = append(f.lines, int32(i+1))
		}
	}
	return f
}

// parse gives the parser input, which is src or a stand-in with every token at
// the same offset, and locates the resulting nodes in src.
func parse(src, input []byte, start func(*File) Visitor) (*File, error) {
	f := newFile(src)
	if start != nil {
		f.startStream(start)
	}
	s, aliases := newScanner(f), expansion{file: f}
	in := &limitedInput{Reader: bytes.NewReader(input)}
	decoder := yaml.NewDecoder(in)
	if len(input) > MaxValues {
		in.watch(decoder)
	}
	// The parser's error comes first wherever it is, and one of the aliases last.
	var aliasErr error
	for {
		var document yaml.Node
		in.nextDocument()
		err := decoder.Decode(&document)
		if in.exceeded {
			if !f.Streamed() {
				s.documents(f.Documents...)
			}
			s.betweenDocuments()
			return nil, f.errorAt(s.at, ReasonLimit, "this document has more than the limit of 1,500,000 values; split it")
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, f.explain(faultOf(decoder, err, input))
		}
		root := document.Content[0]
		f.Documents = append(f.Documents, root)
		if !f.Streamed() {
			continue
		}
		s.documents(root)
		if s.err == nil && aliasErr == nil {
			if aliasErr = aliases.check(root); aliasErr == nil {
				f.visitLast()
			}
		}
		if errors.Is(aliasErr, errSharedAnchor) {
			return nil, aliasErr
		}
		if s.err != nil || aliasErr != nil {
			root.Content = nil
		}
	}
	if f.Streamed() {
		f.places, f.blocks, f.stream = f.stream.places, f.stream.blocks, &stream{}
	} else if s.documents(f.Documents...); s.err == nil {
		aliasErr = aliases.check(f.Documents...)
	}
	if err := s.finish(); err != nil {
		return nil, err
	}
	if aliasErr != nil {
		return nil, aliasErr
	}
	return f, nil
}

// Span returns the bytes of n, without its anchor, tag and trailing comment.
// An empty value has an empty span just after its colon or dash. A block
// scalar runs from its header to the end of its last line of text.
func (f *File) Span(n *yaml.Node) Span {
	p := f.places[n]
	return Span{int(p.start), int(p.end)}
}

// Line returns the line, counted from 1, that contains the byte at offset.
func (f *File) Line(offset int) int {
	i, found := slices.BinarySearch(f.lines, int32(offset))
	if found {
		return i + 1
	}
	return i
}

// LineStart returns where the line that contains offset starts, past any byte
// order mark.
func (f *File) LineStart(offset int) int {
	start := int(f.lines[f.Line(offset)-1])
	if start == 0 && offset >= len(BOM) && hasPrefix(f.Source, BOM) {
		return len(BOM)
	}
	return start
}

// Comments returns every comment in order. The caller must not change the slice.
func (f *File) Comments() []Comment { return f.comments }

// CommentsIn returns the comments that start inside span.
func (f *File) CommentsIn(span Span) []Comment {
	first := f.commentFrom(span.Start)
	return f.comments[first:max(first, f.commentFrom(span.End))]
}

func (f *File) commentFrom(offset int) int {
	i, _ := slices.BinarySearchFunc(f.comments, offset, func(c Comment, at int) int { return c.Span.Start - at })
	return i
}

// TrailingComment returns the comment that follows n on its last line, with at
// most a comma or a key's colon between them. For a block scalar it is the
// comment on the header.
func (f *File) TrailingComment(n *yaml.Node) (Comment, bool) {
	p, ok := f.places[n]
	if !ok {
		return Comment{}, false
	}
	at := int(p.end)
	if block, ok := f.blocks[n]; ok {
		at = block.Header.End
	}
	at = SkipBlanks(f.Source, at)
	if at < len(f.Source) && (f.Source[at] == ',' || f.Source[at] == ':') {
		at = SkipBlanks(f.Source, at+1)
	}
	if found := f.CommentsIn(Span{at, at + 1}); len(found) == 1 {
		return found[0], true
	}
	return Comment{}, false
}

// Lenient reports whether f was read only by passing over what kyaml's parser
// rejects, such as a tab that indents a comment.
func (f *File) Lenient() bool { return f.lenient }

// HasAliases reports whether any document contains an alias.
func (f *File) HasAliases() bool { return f.aliased }
