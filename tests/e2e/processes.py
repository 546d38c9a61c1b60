"""What a process and its children use, from /proc."""

import os
from pathlib import Path


def family(pid):
    children = [
        int(child)
        for listing in Path(f"/proc/{pid}/task").glob("*/children")
        for child in listing.read_text().split()
    ]
    return [pid, *(member for child in children for member in family(child))]


def stat_fields(pid):
    """Numbered as in proc(5), from 3."""
    return dict(enumerate(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split(), 3))


def cpu_seconds(pid):
    ticks = sum(int(fields[14]) + int(fields[15]) for fields in map(stat_fields, family(pid)))
    return ticks / os.sysconf("SC_CLK_TCK")


def resident_bytes(pid):
    pages = sum(int(stat_fields(member)[24]) for member in family(pid))
    return pages * os.sysconf("SC_PAGE_SIZE")


def descriptor_count(pid):
    return sum(len(os.listdir(f"/proc/{member}/fd")) for member in family(pid))


def thread_count(pid):
    return sum(int(stat_fields(member)[20]) for member in family(pid))


def is_running(pid):
    try:
        return stat_fields(pid)[3] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
