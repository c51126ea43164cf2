// Package queue gives Go programs the jobs and notices that mailrun keeps in Redis.
//
// It stores and guards; what a job does next is for the stages to decide. A caller reads a [Job], changes its
// fields, and hands it to [Queue.Update], which applies the change together with its notices, or not at all:
//
//	queued ─▶ running ─▶ completed
//	  ▲        ├─▶ delayed ─▶ queued
//	  │        ├─▶ waiting ─▶ queued, rejected; a batch also completed or failed
//	  │        ├─▶ rejected
//	  │        └─▶ failed
//	  └── retry, skip, correction          any unended state ─▶ cancelled
//
// # When things fail
//
// A call that returns a network error may or may not have acted. Every script checks first, writes last, takes
// its time from Redis and is safe to receive twice, so such a call can be repeated. A worker holds a job by a
// lease with a random token. Once the job is reclaimed or cancelled, that token changes nothing.
//
// # What it leaves alone
//
// This package takes jobs only from the queue of the default tag without a licence. A job keeps its tag, licence,
// mailbox and children through an update, though they are not shown here.
package queue
