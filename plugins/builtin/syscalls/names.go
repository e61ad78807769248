package syscalls

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/elastic/go-seccomp-bpf/arch"

	"github.com/tracefin/tracefin/stream"
)

// architectureOf returns the last word of the kernel's uname, such as "x86_64".
func architectureOf(s *stream.Stream) string {
	for _, detail := range s.Details {
		if detail.Name == "kernel" {
			return detail.Value[strings.LastIndexByte(detail.Value, ' ')+1:]
		}
	}
	return ""
}

// callNames returns an architecture's calls by number, and those of the 32-bit
// programs that it also runs. Either may be nil.
func callNames(machine string) (native, compat map[int]string) {
	switch {
	case machine == "x86_64":
		return arch.X86_64.SyscallNumbers, arch.I386.SyscallNumbers
	case len(machine) == 4 && machine[0] == 'i' && machine[2:] == "86":
		return arch.I386.SyscallNumbers, nil
	case strings.HasPrefix(machine, "aarch64"), machine == "arm64":
		return arch.AARCH64.SyscallNumbers, arch.ARM.SyscallNumbers
	case strings.HasPrefix(machine, "armv"):
		return arch.ARM.SyscallNumbers, nil
	default:
		return nil, nil
	}
}

// maxErrno is the greatest error number. A result below its negative is an address.
const maxErrno = 4095

// errnoOf returns 0 for a result that is no error.
func errnoOf(result int64) int64 {
	if -maxErrno <= result && result < 0 {
		return -result
	}
	return 0
}

// errnoNames counts from 1. Two numbers are not in use.
var errnoNames = strings.Fields(`
	EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD
	EAGAIN ENOMEM EACCES EFAULT ENOTBLK EBUSY EEXIST EXDEV ENODEV ENOTDIR
	EISDIR EINVAL ENFILE EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE EROFS
	EMLINK EPIPE EDOM ERANGE EDEADLK ENAMETOOLONG ENOLCK ENOSYS ENOTEMPTY ELOOP
	E41 ENOMSG EIDRM ECHRNG EL2NSYNC EL3HLT EL3RST ELNRNG EUNATCH ENOCSI
	EL2HLT EBADE EBADR EXFULL ENOANO EBADRQC EBADSLT E58 EBFONT ENOSTR
	ENODATA ETIME ENOSR ENONET ENOPKG EREMOTE ENOLINK EADV ESRMNT ECOMM
	EPROTO EMULTIHOP EDOTDOT EBADMSG EOVERFLOW ENOTUNIQ EBADFD EREMCHG ELIBACC ELIBBAD
	ELIBSCN ELIBMAX ELIBEXEC EILSEQ ERESTART ESTRPIPE EUSERS ENOTSOCK EDESTADDRREQ EMSGSIZE
	EPROTOTYPE ENOPROTOOPT EPROTONOSUPPORT ESOCKTNOSUPPORT EOPNOTSUPP EPFNOSUPPORT EAFNOSUPPORT EADDRINUSE EADDRNOTAVAIL ENETDOWN
	ENETUNREACH ENETRESET ECONNABORTED ECONNRESET ENOBUFS EISCONN ENOTCONN ESHUTDOWN ETOOMANYREFS ETIMEDOUT
	ECONNREFUSED EHOSTDOWN EHOSTUNREACH EALREADY EINPROGRESS ESTALE EUCLEAN ENOTNAM ENAVAIL EISNAM
	EREMOTEIO EDQUOT ENOMEDIUM EMEDIUMTYPE ECANCELED ENOKEY EKEYEXPIRED EKEYREVOKED EKEYREJECTED EOWNERDEAD
	ENOTRECOVERABLE ERFKILL EHWPOISON`)

// internalErrnos are those that the kernel keeps from programs, and a trace shows.
var internalErrnos = map[int64]string{
	512: "ERESTARTSYS", 513: "ERESTARTNOINTR", 514: "ERESTARTNOHAND", 515: "ENOIOCTLCMD", 516: "ERESTART_RESTARTBLOCK", 524: "ENOTSUPP",
}

// errnoName returns a name such as "ENOENT", or else one such as "E600".
func errnoName(machine string, errno int64) string {
	const lastOfAllArchitectures = 34
	known := len(errnoNames)
	if slices.ContainsFunc([]string{"mips", "sparc", "alpha", "parisc"}, func(odd string) bool { return strings.HasPrefix(machine, odd) }) {
		known = lastOfAllArchitectures
	}
	if errno <= int64(known) {
		return errnoNames[errno-1]
	}
	return cmp.Or(internalErrnos[errno], "E"+strconv.FormatInt(errno, 10))
}
