from .base.notices import *
