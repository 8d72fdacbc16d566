package secret

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pikit-dev/pikit/api"
)

func TestMaskLeavesNoSecret(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.RuneFrom([]rune("xy"))
		secrets := rapid.SliceOfN(rapid.StringOfN(letters, 4, 6, -1), 1, 3).Draw(t, "secrets")
		var m Mask
		m.Hide(secrets...)
		text := rapid.StringOf(letters).Draw(t, "text")
		masked := m.Text(text)
		for _, secret := range secrets {
			if strings.Contains(masked, secret) {
				t.Fatalf("%q is left in %q", secret, masked)
			}
		}
		if !strings.Contains(masked, Placeholder) && masked != text {
			t.Fatalf("%q became %q", text, masked)
		}
	})
}

func TestMaskKnowsOtherSpellings(t *testing.T) {
	var m Mask
	m.Hide(`p"a ss/(é)`, "abcdef", "defghi", "1")
	for text, want := range map[string]string{
		// These three are what JSON.stringify, encodeURIComponent and Buffer give in Node 24.
		`{"k":"p\"a ss/(é)"}`:      `{"k":"[secret]"}`,
		`?k=p%22a%20ss%2F(%C3%A9)`: `?k=[secret]`,
		`Basic YWJjZGVm`:           `Basic [secret]`,
		"<abcdefghi>":              "<[secret]>",
		"1 word":                   "1 word",
	} {
		if got := m.Text(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
	err := m.Error(&api.Error{Code: api.Denied, Message: "no abcdef", Stack: "at abcdef"})
	if api.CodeOf(err) != api.Denied || err.Error() != "no [secret]" || api.StackOf(err) != "at [secret]" {
		t.Errorf("got %#v", err)
	}
}
