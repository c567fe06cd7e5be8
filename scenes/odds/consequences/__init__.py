"""The odds of a step that sets off consequences: `use`, `attack`, `damage`, and the answers to a wait.

No rule is stated here. The real rules play the step in a `world` that stops it before each roll, and `walk`
goes on from there once for each way in which that roll can fall.
"""
