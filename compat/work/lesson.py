from .lesson_rating import *
