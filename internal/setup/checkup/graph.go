package checkup

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/mail/transport"
	"github.com/mailrun/mailrun/internal/settings"
)

// graph follows the reading of the inbox, which has said what is wrong if there is no token.
func (r *report) graph(ctx context.Context, box *settings.Mailbox) {
	credentials, err := box.Graph.Credentials(ctx)
	if err != nil {
		return
	}
	// Grants made in Exchange, for one mailbox, do not show in a token.
	granted := slices.DeleteFunc(credentials.Roles(), func(role string) bool { return !strings.HasPrefix(role, "Mail.") })
	if len(granted) > 0 {
		r.add(Warning, "Entra grants the application %s, which opens every mailbox unless an access policy limits it; "+
			"grant it this mailbox in Exchange instead (docs/reference/providers/graph.md)", strings.Join(granted, " and "))
	}
	if slices.Contains(granted, "Mail.Read") && !slices.Contains(granted, "Mail.ReadWrite") {
		r.add(Warning, "Mail.Read does not let the robot move mail; give the application Mail.ReadWrite")
	}
	sender, err := transport.Dial(ctx, box)
	if err == nil {
		err = errors.Join(sender.Probe(ctx, box.Robot.Address), sender.Close())
	}
	if err != nil {
		r.unreached(err, "")
	}
}

// graphFix is for the errors that come without one.
func graphFix(err error) string {
	if hasFix(err) {
		return ""
	}
	return "check graph.url and the oauth table, and that no firewall or proxy is in the way"
}
