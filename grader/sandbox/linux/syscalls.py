"""Linux system calls: their numbers on x86-64 and ARM64, and a way to make them."""

import ctypes
import os

# Each entry is name:x86-64:ARM64. A missing number means that the architecture has no such call.
_HARMLESS = """
    read:0:63 write:1:64 readv:19:65 writev:20:66 pread64:17:67 pwrite64:18:68 preadv:295:69 pwritev:296:70
    preadv2:327:286 pwritev2:328:287 close:3:57 lseek:8:62 stat:4: fstat:5:80 lstat:6: newfstatat:262:79
    statx:332:291 statfs:137:43 fstatfs:138:44 access:21: faccessat:269:48 faccessat2:439:439 readlink:89:
    readlinkat:267:78 getdents:78: getdents64:217:61 getcwd:79:17 chdir:80:49 fchdir:81:50 mkdir:83:
    mkdirat:258:34 rmdir:84: unlink:87: unlinkat:263:35 rename:82: renameat:264:38 link:86: linkat:265:37
    symlink:88: symlinkat:266:36 creat:85: ftruncate:77:46 fsync:74:82 fdatasync:75:83 fadvise64:221:223
    flock:73:32 umask:95:166 sendfile:40:71 copy_file_range:326:285 dup:32:23 dup2:33: dup3:292:24 pipe:22:
    pipe2:293:59 poll:7: ppoll:271:73 select:23: pselect6:270:72 epoll_create1:291:20 epoll_ctl:233:21
    epoll_wait:232: epoll_pwait:281:22 eventfd2:290:19 munmap:11:215 mremap:25:216 mprotect:10:226 brk:12:214
    madvise:28:233 msync:26:227 mincore:27:232 rt_sigprocmask:14:135 rt_sigreturn:15:139 rt_sigsuspend:130:133
    rt_sigtimedwait:128:137 rt_sigpending:127:136 sigaltstack:131:132 pause:34: alarm:37: setitimer:38:103
    getitimer:36:102 nanosleep:35:101 clock_nanosleep:230:115 clock_gettime:228:113 clock_getres:229:114
    gettimeofday:96:169 time:201: times:100:153 getrusage:98:165 getrlimit:97:163 setrlimit:160:164
    sysinfo:99:179 uname:63:160 getpid:39:172 getppid:110:173 gettid:186:178 getuid:102:174 geteuid:107:175
    getgid:104:176 getegid:108:177 getresuid:118:148 getresgid:120:150 getgroups:115:158 getpgid:121:155
    getpgrp:111: getsid:124:156 getpriority:140:141 getrandom:318:278 getcpu:309:168 futex:202:98
    set_robust_list:273:99 set_tid_address:218:96 rseq:334:293 arch_prctl:158: sched_yield:24:124
    sched_getaffinity:204:123 sched_getparam:143:121 sched_getscheduler:145:120 sched_get_priority_min:147:126
    sched_get_priority_max:146:125 membarrier:324:283 restart_syscall:219:128 exit:60:93 exit_group:231:94
    wait4:61:260 waitid:247:95 execve:59:221 sendto:44:206 recvfrom:45:207 recvmsg:47:212 shutdown:48:210
    getsockname:51:204 getpeername:52:205 getsockopt:55:209 landlock_create_ruleset:444:444
    landlock_add_rule:445:445 landlock_restrict_self:446:446
"""
_OTHERS = """
    open:2: openat:257:56 mmap:9:222 close_range:436:436 ioctl:16:29 fcntl:72:25 prctl:157:167
    prlimit64:302:261 rt_sigaction:13:134 socket:41:198 socketpair:53:199 sendmsg:46:211 clone:56:220 fork:57:
    vfork:58: kill:62:129 tkill:200:130 tgkill:234:131 setpgid:109:154 setsid:112:157 chmod:90: fchmod:91:52
    fchmodat:268:53 fchmodat2:452:452 utimensat:280:88 truncate:76:45 fallocate:285:47 listxattr:194:11
    llistxattr:195:12 flistxattr:196:13 seccomp:317:277 capget:125:90 capset:126:91 mknod:133:
    mknodat:259:33
"""

MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
"""The audit code by which seccomp names each architecture."""
MACHINE = os.uname().machine


def numbers(machine: str, table: str = _HARMLESS + _OTHERS) -> dict[str, int]:
    column = 1 if machine == "x86_64" else 2
    rows = (entry.split(":") for entry in table.split())
    return {row[0]: int(row[column]) for row in rows if row[column]}


NUMBERS = numbers(MACHINE)
HARMLESS = list(numbers(MACHINE, _HARMLESS))
"""The calls that reach nothing beyond the process and the files that it may open."""

libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: int | bytes | ctypes.Array[ctypes.c_char]) -> int:
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result = libc.syscall(ctypes.c_long(NUMBERS[name]), *words, *[None] * (6 - len(words)))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
    return result
