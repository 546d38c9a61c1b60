"""Shows a program's arrays in a browser, straight from the GPU.

import farglass

view = farglass.Stream("sim")
view.show(tensor)
"""

from ._arrays import ArrayError
from ._library import Error
from ._params import Button, Param
from ._remote import Remote
from ._stream import Event, Stream

__all__ = ["ArrayError", "Button", "Error", "Event", "Param", "Remote", "Stream"]
