// Package graph reads a Microsoft 365 mailbox, and sends from it, through Microsoft Graph.
//
// # When things fail
//
// A call whose token has expired is made again with a new one. A call that is throttled is made again after the
// time that Graph names, during which this program makes no other call to the mailbox. If that is long, the error
// is a [mail.Refusal] with the pause. A call that is safe to repeat is also tried again after a gateway's error.
//
// A send is never repeated here unless Graph has refused it. If its answer is lost, or is anything but 202, the
// error is Unavailable though the mail may have gone. 202 itself is no delivery: a wrong recipient comes back
// as a bounce.
//
// Errors are told apart by status and code. They hold neither the token nor an upload's address, which has one in it.
package graph
