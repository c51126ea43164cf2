// Package access says who is calling the console, and what they may do.
//
// A caller is known by a token or by a sign-in. Their rights are looked up in the settings and the people file on
// each request and are kept nowhere, so taking a right away takes effect at once. Whatever cannot be read, such as
// a token's file or the people file, gives no rights.
package access

import (
	"slices"

	"github.com/mailrun/mailrun/internal/settings"
)

// Caller is a program or a person that has shown who it is. The zero Caller may do nothing.
type Caller struct {
	// Name is the name of a token's [[access]] block, or the address of a person who signed in.
	Name string
	// Address is set for a person who signed in through the issuer.
	Address string
	// Alias is the name that someone typed beside a token. Nothing has checked it.
	Alias string

	grants []*settings.Access
}

// Signature names the caller in a job's history.
func (c Caller) Signature() string {
	if c.Alias != "" {
		return c.Name + " (" + c.Alias + ")"
	}
	return c.Name
}

// Scope is a set of processes.
type Scope struct {
	// All covers every process, even one that has left the settings, and whatever belongs to no process.
	All   bool
	Names []string
}

// Has reports whether the scope covers a process. "" stands for what belongs to no process.
func (s Scope) Has(process string) bool { return s.All || slices.Contains(s.Names, process) }

// IsEmpty reports whether the scope covers nothing.
func (s Scope) IsEmpty() bool { return !s.All && len(s.Names) == 0 }

// Reads returns the processes of which the caller sees every job.
func (c Caller) Reads() Scope { return c.scope(settings.RoleView, settings.RoleOperate) }

// Starts returns the processes that the caller may start. They see the jobs that they started.
func (c Caller) Starts() Scope { return c.scope(settings.RoleSubmit, settings.RoleOperate) }

// Changes returns the processes whose jobs, queues and notices the caller may change.
func (c Caller) Changes() Scope { return c.scope(settings.RoleOperate) }

// Knows returns the processes that the caller may know to exist.
func (c Caller) Knows() Scope {
	return c.scope(settings.RoleSubmit, settings.RoleView, settings.RoleOperate)
}

func (c Caller) scope(roles ...settings.Role) Scope {
	var names []string
	for _, grant := range c.grants {
		if !slices.Contains(roles, grant.Role) {
			continue
		}
		if grant.Processes == nil {
			return Scope{All: true}
		}
		names = append(names, grant.Processes...)
	}
	slices.Sort(names)
	return Scope{Names: slices.Compact(names)}
}
