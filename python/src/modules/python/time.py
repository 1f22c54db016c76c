"""The calendar half of `time`. Local time is UTC on every host."""

# ruff: noqa: F821  (system.rs defines the other globals, and annotations are never evaluated)

process_time = perf_counter
timezone = 0


def gmtime(seconds: float | None = None) -> Any:
    import datetime

    whole = (time() if seconds is None else seconds) // 1
    return datetime.datetime.fromtimestamp(whole).timetuple()


localtime = gmtime


def strftime(format: str, moment: Any = None) -> str:
    import datetime

    return datetime.datetime(*(moment or gmtime())[:6]).strftime(format)


def asctime(moment: Any = None) -> str:
    return strftime("%c", moment)


def ctime(seconds: float | None = None) -> str:
    return asctime(gmtime(seconds))
