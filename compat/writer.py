from .base.writer import *
