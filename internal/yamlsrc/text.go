package yamlsrc

import "bytes"

// BOM is the UTF-8 byte order mark.
const BOM = "\ufeff"

// strayBOM finds a byte order mark that starts a line but not the file, or
// returns -1. The parser would make it an invisible part of the next key.
func strayBOM(src []byte) int {
	if !bytes.Contains(src[min(1, len(src)):], []byte(BOM)) {
		return -1
	}
	for line := len(src) - len(bytes.TrimPrefix(src, []byte(BOM))); line < len(src); line = NextLine(src, line) {
		if hasPrefix(src[line:], BOM) {
			return line
		}
	}
	return -1
}

func hasPrefix(src []byte, prefix string) bool {
	return len(src) >= len(prefix) && string(src[:len(prefix)]) == prefix
}

// BreakLen returns the length of the line break at offset, or 0. Like the
// parser, it takes NEL, LS and PS for breaks too.
func BreakLen(src []byte, offset int) int {
	if offset >= len(src) {
		return 0
	}
	switch rest := src[offset:]; rest[0] {
	case '\n':
		return 1
	case '\r':
		if hasPrefix(rest, "\r\n") {
			return 2
		}
		return 1
	case 0xc2:
		if hasPrefix(rest, "\u0085") {
			return 2
		}
	case 0xe2:
		if hasPrefix(rest, "\u2028") || hasPrefix(rest, "\u2029") {
			return 3
		}
	}
	return 0
}

// LineEnd returns the offset of the next line break, or the end of src.
func LineEnd(src []byte, offset int) int {
	for ; offset < len(src); offset++ {
		if c := src[offset]; (c <= '\r' || c >= 0xc2) && BreakLen(src, offset) > 0 {
			break
		}
	}
	return offset
}

// NextLine returns the offset just past the next line break, or the end of src.
func NextLine(src []byte, offset int) int {
	end := LineEnd(src, offset)
	return end + BreakLen(src, end)
}

// SkipBlanks returns the first offset, from the one given, that is neither
// a space nor a tab.
func SkipBlanks(src []byte, offset int) int {
	for offset < len(src) && (src[offset] == ' ' || src[offset] == '\t') {
		offset++
	}
	return offset
}

// SkipSpaces is SkipBlanks for indentation, which a tab ends.
func SkipSpaces(src []byte, offset int) int {
	for offset < len(src) && src[offset] == ' ' {
		offset++
	}
	return offset
}

// skipWhitespace passes blanks and line breaks.
func skipWhitespace(src []byte, offset int) int {
	for {
		offset = SkipBlanks(src, offset)
		size := BreakLen(src, offset)
		if size == 0 {
			return offset
		}
		offset += size
	}
}

// separates reports whether whitespace or the end of src is at offset.
func separates(src []byte, offset int) bool {
	return offset >= len(src) || src[offset] == ' ' || src[offset] == '\t' || BreakLen(src, offset) > 0
}
