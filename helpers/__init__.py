"""The plugin's code; honcho_helper.py is the way in."""

import os

__path__.insert(0, os.path.join(os.path.dirname(os.path.dirname(__file__)), "compat"))
