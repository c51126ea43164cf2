package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/emersion/go-message/textproto"
)

// gmail writes one header, directly above those that came with the mail.
const gmail = "mx.google.com"

// checkDMARC believes only the topmost header of one server, since new headers go on top (RFC 8601 4.1). A lower
// one with the same name may have come with the mail.
func checkDMARC(header textproto.Header, server, domain string) Verdict {
	stamps := stampsOf(header, strings.ToLower(server))
	if len(stamps) > 0 {
		verdict := judge(topmost(stamps), server, domain)
		if !verdict.Verified && len(stamps) > 1 {
			verdict.Reason += ` Only the topmost of its headers counts; if the server itself writes several, use verify = "dkim".`
		}
		return verdict
	}
	if first := header.Get("Authentication-Results"); first != "" {
		return refuse(parseStamp(first).header, "No Authentication-Results header is from %s, the authserv_id.", server)
	}
	return refuse("", "The mail has no Authentication-Results header.")
}

// stampsOf returns the headers that bear a server's name, from the top.
func stampsOf(header textproto.Header, server string) (stamps []stamp) {
	aboveTrace := true
	for fields := header.Fields(); fields.Next(); {
		switch strings.ToLower(fields.Key()) {
		case "received":
			aboveTrace = false
		case "authentication-results":
			if s := parseStamp(fields.Value()); s.server != "" && s.server == server {
				s.aboveTrace = aboveTrace
				stamps = append(stamps, s)
			}
		}
	}
	return stamps
}

// topmost returns the first header, with the DMARC result of its continuation. A server with a filter for each check spreads its
// results over several. Those above every Received header cannot have come with the mail (RFC 5321 4.4).
func topmost(stamps []stamp) stamp {
	top := stamps[0]
	for _, next := range stamps[1:] {
		hasVerdict := slices.ContainsFunc(top.results, func(r result) bool {
			return r.method == "dmarc" || r.outcome != "pass" && r.outcome != "none"
		})
		if hasVerdict || !next.aboveTrace || top.server == gmail {
			break
		}
		top.header += " " + next.header
		top.results = slices.Concat(top.results, next.resultsOf("dmarc"))
		top.damaged = top.damaged || next.damaged
	}
	return top
}

// checkMicrosoft believes only the topmost header: every tenant's bears the same name, or none.
func checkMicrosoft(header textproto.Header, domain string) Verdict {
	// Mail between colleagues has no DMARC result. Exchange removes this header from mail that comes from outside.
	const authAs = "X-MS-Exchange-Organization-AuthAs"
	marks := header.Values(authAs)
	if len(marks) > 0 && !slices.ContainsFunc(marks, func(mark string) bool { return !strings.EqualFold(mark, "Internal") }) {
		return accept(authAs+": "+marks[0], "Microsoft 365 marked the mail as sent from inside the organisation.")
	}
	if !header.Has("Authentication-Results") {
		return refuse("", "The mail is not marked Internal and has no Authentication-Results header.")
	}
	top := parseStamp(header.Get("Authentication-Results"))
	if top.server != "" && top.server != "mx.microsoft.com" {
		return refuse(top.header, "The topmost Authentication-Results header is from %s, not from Microsoft 365.", top.server)
	}
	return judge(top, "Microsoft 365", domain)
}

// judge goes by the DMARC result. DKIM decides only where DMARC has nothing to say.
func judge(s stamp, server, domain string) Verdict {
	results := s.resultsOf("dmarc")
	switch {
	case s.damaged:
		return refuse(s.header, "The Authentication-Results header from %s has an unbalanced quote or bracket.", server)
	case len(results) == 0:
		return judgeDKIM(s, server, domain)
	case len(results) > 1:
		return refuse(s.header, "The Authentication-Results header from %s has more than one DMARC result.", server)
	}
	switch outcome, checked := results[0].outcome, results[0].domain("header.from"); {
	case outcome == "none", outcome == "bestguesspass": // the domain publishes no policy (RFC 7489 11.2)
		return judgeDKIM(s, server, domain)
	case outcome != "pass":
		return refuse(s.header, "%s reports dmarc=%s, not a pass.", server, outcome)
	case checked != domain:
		return refuse(s.header, "%s reports a DMARC pass for %s, but the mail is from %s.", server, cmp.Or(checked, "no named domain"), domain)
	}
	return accept(s.header, "%s reports a DMARC pass for %s.", server, domain)
}

func judgeDKIM(s stamp, server, domain string) Verdict {
	for _, r := range s.resultsOf("dkim") {
		signer := cmp.Or(r.domain("header.d"), r.domain("header.i")) // Gmail gives only header.i
		if signer == domain && r.outcome == "pass" {
			return accept(s.header, "%s reports no DMARC verdict, and a DKIM pass for %s.", server, domain)
		}
	}
	return refuse(s.header, "%s reports neither a DMARC pass nor a DKIM pass for %s.", server, domain)
}
