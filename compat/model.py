from .base.model import *
