// Package dispatcher turns the mail in an inbox into jobs: it fetches a batch, decides on each mail, stores the
// jobs and answers in Redis, and only then moves the mails out of the inbox. It never deletes mail.
// It also starts the jobs of schedules.
//
// # When things fail
//
// A crash or a cut connection at any point leaves the mail in the inbox. The next run reads it again, finds by
// its hash that it has been dealt with, and moves it. One dispatcher at a time holds a mailbox, by a lease.
//
// A mail that cannot be read is moved aside, and its sender told if the sender can be trusted. A mail that cannot
// be dealt with now, because Redis is nearly full or DNS does not answer, stays in the inbox and blocks no other.
// Mail older than max_age stays there for good. Both are alerted once, and again when they are gone.
package dispatcher
