from .services.status import *
