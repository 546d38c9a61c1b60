"""What a process and its children use, from /proc."""

import os
import time
from contextlib import suppress
from pathlib import Path


def family(pid):
    """The process, and then its descendants."""
    children = []
    for other in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(FileNotFoundError, ProcessLookupError):
            children += [other] if int(stat_fields(other)[4]) == pid else []
    return [pid, *(member for child in children for member in family(child))]


def stat_fields(pid):
    """Numbered as in proc(5), from 3."""
    return dict(enumerate(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split(), 3))


def cpu_seconds(pid):
    """Finer than /proc's ticks: these are the clocks that clock_getcpuclockid() gives."""
    return sum(time.clock_gettime(~member << 3 | 2) for member in family(pid))


def resident_bytes(pid):
    pages = sum(int(stat_fields(member)[24]) for member in family(pid))
    return pages * os.sysconf("SC_PAGE_SIZE")


def descriptor_count(pid):
    return sum(len(os.listdir(f"/proc/{member}/fd")) for member in family(pid))


def thread_count(pid):
    return sum(int(stat_fields(member)[20]) for member in family(pid))


def is_running(pid):
    """Its main thread may be a zombie while others still hold its files."""
    try:
        fields = stat_fields(pid)
        return fields[3] != "Z" or int(fields[20]) > 1
    except (FileNotFoundError, ProcessLookupError):
        return False
