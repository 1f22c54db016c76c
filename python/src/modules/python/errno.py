"""`errno`. The numbers are Linux's on every host."""

EPERM, ENOENT, EIO, EBADF, EACCES, EEXIST, EXDEV = 1, 2, 5, 9, 13, 17, 18
ENOTDIR, EISDIR, EINVAL, ENOSPC, ENOTEMPTY, ELOOP, ENOTSUP = 20, 21, 22, 28, 39, 40, 95
