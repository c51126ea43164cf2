package reply

// Word is what a reply says.
type Word string

// The words a reply can say.
const (
	None      Word = "" // nothing, or nothing that is certain
	Approve   Word = "approve"
	Reject    Word = "reject"
	Cancel    Word = "cancel"
	Status    Word = "status"
	Help      Word = "help"
	Thanks    Word = "thanks" // nothing but thanks or acknowledgement
	Ask       Word = "ask"
	Delegate  Word = "delegate"
	RunAnyway Word = "run anyway"
	Done      Word = "done"
	Add       Word = "add"
	Replace   Word = "replace"
)

// Known holds the words that a reply may mention without saying anything by them.
type Known struct {
	// Names are the approver's and the requester's names and addresses, from From and the people file.
	Names []string
	// Labels are what the request may be called, such as its process's name and label.
	Labels []string
}

// Reading is what a reply was understood to say.
type Reading struct {
	Word Word
	// Said is what goes with the word: an approval's comment, the reason for Reject or Cancel, the question of Ask,
	// the address of Delegate, or the lines after Done, Add and Replace.
	Said string
	// Leftover holds the words that were not understood, to quote back. It is set only when Word is None.
	Leftover string
}
