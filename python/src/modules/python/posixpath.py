"""`posixpath`."""

import _paths

globals().update(_paths.Posix().members())
