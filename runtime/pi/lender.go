package pi

import "github.com/pikit-dev/pikit/api"

// Models serves the catalogue functions of pi-ai, which are the same under every profile.
func (inv *invocation) Models() []*api.Object { return caller{inv.extension, inv}.models(false) }
