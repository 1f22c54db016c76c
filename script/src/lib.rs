//! The Python subset that Lockstep runs, with torch on top of its core.
