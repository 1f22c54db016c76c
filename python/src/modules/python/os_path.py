"""`os.path`, which is `ntpath` on Windows and `posixpath` elsewhere."""

import os

_rules = vars(__import__(f"{os.name}path"))
globals().update({name: it for name, it in _rules.items() if not name.startswith("_")})
