// Package mailer is the send stage: it takes notices from the outbox, checks their recipients, and hands them to
// their mailbox's SMTP server, or to Microsoft Graph.
//
// Notices go at least once, in order for each job and recipient. One that is sent again keeps its Message-ID. Any
// number of mailers may run at once, and together they keep to each mailbox's per_minute. Alerts, approvals and
// tasks go first. Each mailbox sends by itself, so the trouble of one delays no other.
//
// # When things fail
//
// If the server cannot be reached, refuses the login or says that a quota is used up, no notice is to blame and none
// dies. They stay in the outbox, and Run returns the error. A notice that was being sent waits retry_delay,
// so that it cannot hold up the others. If the server refuses only a further connection, the open ones carry on.
//
// A notice that the server puts off waits retry_delay, doubling up to an hour, and only the later notices of
// its job and recipient wait with it. It is dead after five days.
//
// A notice is dead at once if the server refuses its recipient for good, if its recipient is not allowed, or if it cannot be
// read. It is kept for "mailrun outbox retry", and the admins get one alert for each job and recipient. Only the
// alert command hears of a dead alert. None of this is an error of Run.
//
// A file that is too large, that the server objects to, or that is no longer stored is named in the notice, which
// goes without it. A broken template is logged, and the built-in one is used.
//
// Notices are held by a lease, and none is started once that is lost. If a mailer is killed, or loses Redis, those
// that it had sent but not yet recorded are sent again: at most 32 for each connection. When the context ends, a
// mail under way gets five seconds to finish, and what was sent is recorded before Run returns.
package mailer
