from ..entries.notes import *
