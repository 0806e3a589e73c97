from .services.doctor import *
