// Package reply reads what an answer to a notice says: approve, reject, cancel and so on.
//
// A reply is split into tokens, and the tokens into the phrases that the files in grammar/ list. An approval counts only
// if every other phrase is courtesy or part of a signature. Words that no phrase covers are never guessed at: the reply
// then decides nothing, and they are handed back to be quoted. So a gap in the grammar costs a second question, never a
// wrong approval. Refusing and cancelling may carry any reason, since they spend nothing.
//
// To understand a new wording, add a line to the grammar of its language. grammar/common.txt explains the notation.
package reply
