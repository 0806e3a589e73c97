from .handoff_text import *
