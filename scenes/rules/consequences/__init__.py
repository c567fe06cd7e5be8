"""The one mechanism behind every attack, spell, trap, poison and price.

A rule checks its command, and puts a job on the agenda. `interpreter` and `changes` say what a job's tasks
do, and are written against `port` alone. `table_world` is that port for a real table, and `following` is
the loop that does the tasks.
"""
