from .intake.caller import *
