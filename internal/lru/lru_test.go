package lru_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/intact/intact/internal/lru"
)

func TestTheLeastRecentlyUsedValuesMakeRoom(t *testing.T) {
	t.Parallel()
	c := lru.New[int](10 << 20)
	for i := range 20 {
		c.Put(fmt.Sprint(i), -1, 1<<20)
		c.Put(fmt.Sprint(i), i, 1<<20)
		c.Get("0")
	}
	var kept []int
	for i := range 20 {
		if value, ok := c.Get(fmt.Sprint(i)); ok {
			kept = append(kept, value)
		}
	}
	if want := []int{0, 12, 13, 14, 15, 16, 17, 18, 19}; !slices.Equal(kept, want) {
		t.Errorf("it kept %v, want %v", kept, want)
	}
}
