"""`PIL`: the part of Pillow that brings pictures to and from models."""

__version__ = "12.3.0+lockstep"


class UnidentifiedImageError(OSError):
    pass
