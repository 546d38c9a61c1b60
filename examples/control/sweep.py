"""Sweeps a parameter of a running server, and saves each picture.

farglass julia &
python sweep.py
"""

import farglass

remote = farglass.Remote()  # or Remote("http://gpu7:8460/#token=...")
remote.set("julia", {"time.paused": True, "view.size": (640, 360)})
for i in range(6):
    zoom = 2 ** (i / 2)
    remote.set("julia", {"zoom": zoom})
    remote.snapshot("julia", f"julia-{i}.png")
    print(f"julia-{i}.png: zoom {zoom:.2f}")
