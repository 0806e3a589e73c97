from ..services.forgetting import *
