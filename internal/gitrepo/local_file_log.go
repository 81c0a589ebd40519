package gitrepo

import (
	"bytes"
	"context"
	"strconv"
	"strings"
)

// FileLog lists, for the latest commits of HEAD's first-parent line that changed any of some files, what they changed. The newest is first.
func (l *Local) FileLog(ctx context.Context, paths []string, most int) (commits [][]Difference, err error) {
	head, err := l.Head(ctx)
	if err != nil || head.commit == "" {
		return nil, err
	}
	var out bytes.Buffer
	// The paths go through standard input, since there may be more than a command line takes.
	input := head.commit + "\n--\n" + strings.Join(paths, "\n") + "\n"
	if err := l.run(ctx, "", input, &out, "log", "--stdin", "--first-parent", "--no-renames", "--no-show-signature", "--no-abbrev", "--root", "--raw", "-z", "--format=%H", "--max-count="+strconv.Itoa(most)); err != nil {
		return nil, err
	}
	for fields := strings.Split(out.String(), "\x00"); len(fields) > 1; fields = fields[1:] {
		record := strings.Fields(fields[0])
		if len(record) != 5 {
			commits = append(commits, nil)
			continue
		}
		fields = fields[1:]
		commits[len(commits)-1] = append(commits[len(commits)-1], Difference{fields[0], regularBlob(record[0][1:], record[2]), regularBlob(record[1], record[3])})
	}
	return commits, nil
}

func regularBlob(mode, hash string) string {
	if !strings.HasPrefix(mode, "100") {
		return ""
	}
	return hash
}
