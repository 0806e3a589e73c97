from ..intake.origins import *
