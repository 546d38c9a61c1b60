"""The build back end for pip.

It is scikit-build-core wherever that is installed. Debian 12 lacks it, and a closed cluster has no
index to fetch it from, so plain_backend.py stands in for it there.
"""

from importlib.util import find_spec

if find_spec("scikit_build_core"):
    from scikit_build_core.build import build_sdist, build_wheel
else:
    from plain_backend import build_sdist, build_wheel

__all__ = ["build_sdist", "build_wheel"]
