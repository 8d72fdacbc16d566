package session

import "testing"

func TestAnExtensionsChoiceIsAnnouncedOnce(t *testing.T) {
	b := open(t, "headless", "choose.ts", Options{}, ok)
	b.say("/deepen")
	must(0, b.Close(t.Context()))
	equal(t, []string{"model deep", "level high"}, b.take(&b.notices))
}
