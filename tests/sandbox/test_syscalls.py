"""The table of system calls is typed by hand, so it is compared with libseccomp's."""

import ctypes.util

import pytest

from grader.sandbox.linux import syscalls

NEWER_THAN_SOME_RELEASES = {"fchmodat2"}


@pytest.fixture(scope="module")
def libseccomp():
    if not (name := ctypes.util.find_library("seccomp")):
        pytest.skip("needs libseccomp")
    library = ctypes.CDLL(name)
    library.seccomp_arch_resolve_name.restype = ctypes.c_uint32
    library.seccomp_syscall_resolve_name_arch.argtypes = [ctypes.c_uint32, ctypes.c_char_p]
    return library


@pytest.mark.parametrize("machine", syscalls.MACHINES)
def test_every_number_is_the_one_that_libseccomp_has(libseccomp, machine):
    architecture = libseccomp.seccomp_arch_resolve_name(machine.encode())
    assert architecture == syscalls.MACHINES[machine]
    names = {name for each in syscalls.MACHINES for name in syscalls.numbers(each)}
    theirs = {name: libseccomp.seccomp_syscall_resolve_name_arch(architecture, name.encode()) for name in names}
    unknown = {name for name in NEWER_THAN_SOME_RELEASES if theirs[name] == -1}
    ours = {name: number for name, number in syscalls.numbers(machine).items() if name not in unknown}
    assert ours == {name: number for name, number in theirs.items() if number >= 0}  # The rest it does not have.
