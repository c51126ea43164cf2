package scaffold

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// zoneNames asks the ICU library that comes with Windows 10 1903 and later, since Windows' own names are not IANA's.
func zoneNames() []string {
	ask := windows.NewLazySystemDLL("icu.dll").NewProc("ucal_getDefaultTimeZone")
	if ask.Find() != nil {
		return nil
	}
	var name [128]uint16
	var status int32 // a failure leaves the name empty
	_, _, _ = ask.Call(uintptr(unsafe.Pointer(&name[0])), uintptr(len(name)), uintptr(unsafe.Pointer(&status)))
	return []string{windows.UTF16ToString(name[:])}
}
