package api

import (
	"net/http"
	"slices"

	"github.com/mailrun/mailrun/internal/console/office"
)

func operations() []operation {
	const get, post = http.MethodGet, http.MethodPost
	paging := []parameter{
		{name: "cursor", description: "The `next` of the page before."},
		{name: "limit", description: "How many to return, from 1 to 500. Default: 50."},
	}
	choosing := append([]parameter{
		{name: "process", description: "Only those of this process."},
		{name: "from", description: "The sender: an address, a part of it or of the name, or *@example.com."},
		{name: "search", description: "Words that must each be a part of the subject, the sender or a job's values."},
		{name: "since", description: "From the start of this year, month, day or minute, such as 2026-12-01, in the settings' time zone."},
		{name: "until", description: "Up to the end of it."},
	}, paging...)
	ofJobs := slices.Concat([]parameter{
		{name: "state", description: states},
		{name: "approver", description: "Only those that this person approved or refused."},
		{name: "asked", description: "Only those that wait for this person's approval or task."},
		{name: "parent", description: "List the rows of this batch instead, in their order."},
	}, choosing)
	ofMails := slices.Concat([]parameter{{name: "action", description: "queue, reply, reject or ignore."}}, choosing)
	ofNotices := slices.Concat([]parameter{{name: "state", description: "unsent (the default) or dead."}}, paging)
	once := []parameter{{name: idempotencyKey, isHeader: true, description: "A key of the caller's, under which this request starts only one job."}}

	return []operation{
		{"startJob", post, "/jobs", "Start a job", once, "NewJob", "Job", true, startJob},
		{"listJobs", get, "/jobs", "List jobs, newest first", ofJobs, "", "JobPage", false, listJobs},
		{"getJob", get, "/jobs/{id}", "Read a job, with its result, files and history", nil, "", "JobDetail", false, getJob},
		{"listFiles", get, "/jobs/{id}/files", "List a job's files", nil, "", "FileList", false, listFiles},
		{"getFile", get, "/jobs/{id}/files/{file}", "Download a file, by its id", nil, "", aFile, true, getFile},
		{"getSheet", get, "/jobs/{id}/sheet", "Download a batch's sheet with its results", nil, "", aFile, true, download((*office.Office).Sheet)},
		{"getEvidence", get, "/jobs/{id}/evidence", "Download a zip of a job's files and record", nil, "", aFile, true, download((*office.Office).Evidence)},
		{"retryJob", post, "/jobs/{id}/retry", "Run a stopped job again", nil, "Retry", "Job", false, steer[retry](office.Retry)},
		{"skipStep", post, "/jobs/{id}/skip", "Pass over the step at which a job has stopped", nil, "Values", "Job", false, steer[values](office.Skip)},
		{"editJob", post, "/jobs/{id}/edit", "Change a job's values", nil, "Values", "Job", false, steer[values](office.Edit)},
		{"reassignJob", post, "/jobs/{id}/reassign", "Ask other people to approve, or to do a task", nil, "Reassign", "Job", false, steer[reassign](office.Reassign)},
		{"cancelJob", post, "/jobs/{id}/cancel", "Stop a job for good", nil, "Cancel", "Job", false, steer[seen](office.Cancel)},
		{"listProcesses", get, "/processes", "List the processes, with their parameters", nil, "", "ProcessList", false, listProcesses},
		{"pauseProcess", post, "/processes/{name}/pause", "Hold a queue", nil, "", nothing, false, pause(true)},
		{"resumeProcess", post, "/processes/{name}/resume", "Free a queue", nil, "", nothing, false, pause(false)},
		{"listMails", get, "/mails", "List what became of each mail, newest first", ofMails, "", "MailPage", false, listMails},
		{"listNotices", get, "/outbox", "List the notices that have not gone, oldest first", ofNotices, "", "NoticePage", false, listNotices},
		{"retryNotice", post, "/outbox/{id}/retry", "Give a notice another try", nil, "", nothing, false, steerNotice(false)},
		{"dropNotice", post, "/outbox/{id}/drop", "Delete a dead notice", nil, "", nothing, false, steerNotice(true)},
	}
}

const states = "queued, running, delayed, waiting, failed, completed, rejected or cancelled."
