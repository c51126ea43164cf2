package graph

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/auth"
)

const (
	// smallestUpload is the size from which a file goes through an upload session.
	smallestUpload = 3 << 20
	// uploadRange is under the 4 MB that a request may have.
	uploadRange = 10 * 320 << 10
)

// sendByDraft makes a draft of a mail without its files, adds them one by one, and sends it. The draft is made from
// MIME, which alone keeps the headers that thread it.
func (s sender) sendByDraft(ctx context.Context, whole []byte) error {
	bare, files, err := detach(whole)
	if err != nil {
		return &mail.Refusal{Kind: mail.TooLarge, Text: "the mail is too large for one call to Microsoft Graph, and cannot be taken apart: " + err.Error()}
	}
	var draft struct{ ID string }
	if err := s.decode(ctx, postMIME("making a draft", s.address("/messages"), bare), &draft); err != nil {
		return err
	}
	path := messagePath(draft.ID)
	for _, file := range files {
		if err := s.attach(ctx, path, file); err != nil {
			s.discard(ctx, path)
			return err
		}
	}
	err = s.submit(ctx, call{doing: "sending a draft", method: http.MethodPost, url: s.address(path + "/send")})
	if hasStatus(err, http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge) {
		s.discard(ctx, path) // In any other case the draft may be on its way.
	}
	return err
}

// discard does what it can in a moment. A draft that stays does no harm.
func (s sender) discard(ctx context.Context, draft string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = s.decode(ctx, call{doing: "deleting a draft", method: http.MethodDelete, url: s.address(draft), needs: readWrite}, nil)
}

func (s sender) attach(ctx context.Context, draft string, f file) error {
	if len(f.data) >= smallestUpload {
		return s.upload(ctx, draft, f)
	}
	add := post("attaching a file", s.address(draft+"/attachments"), map[string]any{
		"@odata.type": "#microsoft.graph.fileAttachment", "name": f.name, "contentType": f.contentType, "contentBytes": f.data,
	})
	add.once = true
	err := s.decode(ctx, add, nil)
	if hasStatus(err, http.StatusRequestEntityTooLarge) { // Just under 3 MB, a file's base64 is over the limit for a request.
		return s.upload(ctx, draft, f)
	}
	return err
}

func (s sender) upload(ctx context.Context, draft string, f file) error {
	var session struct{ UploadURL string }
	open := post("starting an upload", s.address(draft+"/attachments/createUploadSession"), map[string]any{
		"AttachmentItem": map[string]any{"attachmentType": "file", "name": f.name, "contentType": f.contentType, "size": len(f.data)},
	})
	if err := s.decode(ctx, open, &session); err != nil {
		return err
	}
	if !auth.IsPrivateURL(session.UploadURL) {
		return s.named(open, errors.New("the address that it gives for the file is not https"))
	}
	start := 0
	for part := range slices.Chunk(f.data, uploadRange) {
		end := start + len(part)
		put := call{doing: "uploading a file", method: http.MethodPut, url: session.UploadURL, body: part, once: true, header: http.Header{
			"Content-Type": {"application/octet-stream"}, "Content-Range": {fmt.Sprintf("bytes %d-%d/%d", start, end-1, len(f.data))},
		}}
		err := s.do(ctx, put, func(response *http.Response) error {
			if end == len(f.data) && response.StatusCode != http.StatusCreated {
				return s.named(put, fmt.Errorf("it answered %d to the last part, so the file is not attached", response.StatusCode))
			}
			return nil
		})
		if err != nil {
			return err
		}
		start = end
	}
	return nil
}
