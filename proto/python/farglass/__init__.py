"""Shows a program's arrays in a browser, straight from the GPU.

import farglass

view = farglass.Stream("sim")
view.show(tensor)
"""

from ._arrays import ArrayError
from ._driving import Camera, Event
from ._library import Error
from ._params import Button, Param
from ._remote import Remote
from ._stream import Stream

__all__ = ["ArrayError", "Button", "Camera", "Error", "Event", "Param", "Remote", "Stream"]
