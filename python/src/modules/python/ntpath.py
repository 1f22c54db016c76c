"""`ntpath`."""

import _paths

globals().update(_paths.Windows().members())
