package graph

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

type folder struct {
	ID   string `json:"id"`
	Name string `json:"displayName"`
}

// findFolder returns the id of the folder at a path such as "Robot/Done", or "" if there is none and it is not to be made.
func (m *mailbox) findFolder(ctx context.Context, path string, create bool) (id string, err error) {
	for name := range strings.SplitSeq(strings.Trim(path, "/"), "/") {
		parent := id
		id, err = m.findChild(ctx, parent, name)
		if err == nil && id == "" && create {
			id, err = m.createChild(ctx, parent, name)
		}
		if err != nil || id == "" {
			return "", err
		}
	}
	return id, nil
}

// findChild takes "" for the top of the mailbox. There, INBOX and Archive are Outlook's own folders, whatever the
// mailbox's language calls them.
func (m *mailbox) findChild(ctx context.Context, parent, name string) (id string, err error) {
	if parent == "" && strings.EqualFold(name, "inbox") {
		var inbox folder
		err := m.decode(ctx, get("opening the inbox", m.address(folderPath("inbox"), "$select", "id")), &inbox)
		return inbox.ID, err
	}
	look := get(fmt.Sprintf("looking for the folder %q", name), m.address(childrenOf(parent), "$select", "id,displayName", "$top", "250"))
	err = eachPage(ctx, m.client, look, func(p page[folder]) bool {
		for _, child := range p.Items {
			if strings.EqualFold(child.Name, name) {
				id = child.ID
			}
		}
		return id == ""
	})
	if err != nil || id != "" || parent != "" || !strings.EqualFold(name, "archive") {
		return id, err
	}
	var archive folder
	look.url = m.address(folderPath("archive"), "$select", "id")
	if err := m.decode(ctx, look, &archive); !isMissing(err) {
		return archive.ID, err
	}
	return "", nil
}

func (m *mailbox) createChild(ctx context.Context, parent, name string) (string, error) {
	var made folder
	err := m.decode(ctx, post(fmt.Sprintf("making the folder %q", name), m.address(childrenOf(parent)), map[string]string{"displayName": name}), &made)
	if hasStatus(err, http.StatusConflict, http.StatusBadRequest) { // Another dispatcher may have been quicker.
		if id, _ := m.findChild(ctx, parent, name); id != "" {
			return id, nil
		}
	}
	if err == nil && made.ID == "" {
		err = fmt.Errorf("at Microsoft Graph, the new folder %q has no id", name)
	}
	return made.ID, err
}

func childrenOf(parent string) string {
	if parent == "" {
		return "/mailFolders"
	}
	return folderPath(parent) + "/childFolders"
}
