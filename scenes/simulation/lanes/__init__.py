"""Many runs at once, in NumPy columns with one *lane* for each run.

Numbers, such as health and dice, are columns, and the interpreter of consequences works on those through
its port (`world`). Whatever is not a number is given one: a character's conditions (`guises`), a roll
(`rolls`), the state of the challenges (`stages`). The ordinary rules are asked once what becomes of each, and
their answer is kept in a table that serves every lane.

What is written a second time is the order in which things happen (`rounds`, `initiative`, `fight`,
`prompts`), the moving of cards (`hands`), and the arithmetic of dice and of a plan's `when`. Tests hold all
that to the rules, run by run.
"""
