from .base.paths import *
