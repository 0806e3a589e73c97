name: Pace
catalogue: ''
purpose: Running.
voice: Upbeat.
attention: Laps.
declines: Drugs.
tools: []
