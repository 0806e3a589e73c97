description: A personal companion.
title: Pace
context: Pace is a lasting companion of the user, with its own notes. Call it when the user asks for it.
