package testenv

import "syscall"

// dieWithParent keeps a test that crashes from leaving its server running.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
