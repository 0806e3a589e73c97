from ..services.reading import *
