package program

import (
	"fmt"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a Job Object whose processes end when its only handle closes, as it does when the worker dies.
type group struct {
	job windows.Handle
	cmd *exec.Cmd
}

// start creates the program suspended, so that it has no child before it is in the job.
// Its own process group keeps the console's Ctrl+C from it.
func (*guard) start(cmd *exec.Cmd) (group, error) {
	g, err := newGroup()
	if err != nil {
		return group{}, fmt.Errorf("cannot make a job object: %w", err)
	}
	cmd.SysProcAttr.CreationFlags = windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP
	if err := cmd.Start(); err != nil {
		g.end()
		return group{}, err
	}
	if err := g.adopt(uint32(cmd.Process.Pid)); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		g.end()
		return group{}, fmt.Errorf("cannot put it in a job object: %w", err)
	}
	g.cmd = cmd
	return g, nil
}

// wait returns once the program itself has ended.
func (g group) wait() Result {
	err := g.cmd.Wait()
	code := g.cmd.ProcessState.ExitCode()
	if isCrash(code) {
		return exited(code)
	}
	return Result{Started: true, Exit: code, Err: err}
}

func newGroup() (group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return group{}, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	err = setLimits(job, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(job)
	}
	return group{job: job}, err
}

// setLimits exists for its directive, which keeps the limits in place while they are only an integer.
//
//go:uintptrescapes
func setLimits(job windows.Handle, limits uintptr, size uint32) error {
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, limits, size)
	return err
}

func (g group) adopt(pid uint32) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid)
	if err != nil {
		return err
	}
	defer closeHandle(process)
	if err := windows.AssignProcessToJobObject(g.job, process); err != nil {
		return err
	}
	return resume(pid)
}

// resume looks up the first thread of a suspended process, whose handle os/exec has closed, and lets it run.
func resume(pid uint32) error {
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer closeHandle(threads)
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(threads, &entry); err == nil; err = windows.Thread32Next(threads, &entry) {
		if entry.OwnerProcessID == pid {
			return resumeThread(entry.ThreadID)
		}
	}
	return err
}

func resumeThread(id uint32) error {
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, id)
	if err != nil {
		return err
	}
	defer closeHandle(thread)
	_, err = windows.ResumeThread(thread)
	return err
}

// terminate kills, since Windows has no signal that every program takes as a request to stop.
func (g group) terminate() { g.kill() }

func (g group) kill() { _ = windows.TerminateJobObject(g.job, 1) }

func (g group) end() {
	g.kill()
	closeHandle(g.job)
}

func closeHandle(h windows.Handle) { _ = windows.CloseHandle(h) }
