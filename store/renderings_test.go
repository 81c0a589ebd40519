package store_test

import (
	"testing"
	"time"
)

func TestRenderingsExpireByUseAndBySize(t *testing.T) {
	d := newDatabase(t)
	mine, theirs := d.Renderings(), open(t, d.url).Renderings()
	for name, idle := range map[string]string{"unused": "9 days", "read again": "9 days", "older": "2 days", "newer": "1 day"} {
		mine.Put(t.Context(), name, []byte("damaged"))
		mine.Put(t.Context(), name, []byte("1234"))
		_, err := d.sql.Exec(t.Context(), "UPDATE renderings SET used_at = now() - $2::interval WHERE name = $1", name, idle)
		must(t, err)
	}
	want := func(name, value string) {
		t.Helper()
		if got, found := theirs.Get(t.Context(), name); string(got) != value || found != (value != "") {
			t.Errorf("%s is %q, %t", name, got, found)
		}
	}
	want("read again", "1234")
	must(t, d.ExpireRenderings(t.Context(), 7*24*time.Hour, 100))
	want("unused", "")
	must(t, d.ExpireRenderings(t.Context(), 7*24*time.Hour, 8))
	want("older", "")
	want("newer", "1234")
	want("read again", "1234")

	d.Close()
	mine.Put(t.Context(), "late", []byte("1234"))
	if _, found := mine.Get(t.Context(), "newer"); found {
		t.Error("a closed store answered")
	}
}
