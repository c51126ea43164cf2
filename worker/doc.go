// Package worker is the process template: claim a job, announce it, run its steps, report, take the next.
//
// A step is a program, or a Go function given in [Options.Steps]. Both get the same folders, retries, timeouts,
// leases and notices.
//
// # When things fail
//
// An attempt is recorded in Redis just before the step starts, and its result just after it ends. A worker that
// dies in between leaves an unknown outcome: once its lease has run out, any `work` or `send` run retries the step
// if it is repeatable, and otherwise fails the job and tells a person. A job whose step had not begun is queued again.
//
// A step and its children are ended on timeout, on cancel, when the lease cannot be renewed, and when the worker is
// killed. If Redis is down as a step ends, the worker keeps the result and offers it again, for a lease's length or,
// when staying up, for ten minutes. It counts as long as nobody has reclaimed the job.
//
// When its context ends, a worker claims nothing more, lets running steps finish, and queues their jobs again.
package worker
