// Package job is the life of a job: what each event does to it, and who is told.
//
// It is a state machine with no Redis, mail or clock inside. [Open] reads a stored job under the settings as they are
// now, [Job.Apply] gives it an [Event] and the time, and [Job.Change] returns all that was decided, for the engine to
// store in one transaction. What an event needs from outside, such as a sheet's rows or a child job, comes with it.
//
// Each kind of step has one file, kind_*.go, of the shape that kind.go describes.
//
// Settings may change at any moment of a job's life. Three rules hold whatever the change (follow_*.go):
//   - A step that is not repeatable is never repeated, unless an operator asks for that.
//   - A job never completes without a step that it was given and that its process still has.
//   - A job never passes an approval that its values call for.
//
// Where the job cannot tell which way keeps a rule, it fails and says why.
package job
