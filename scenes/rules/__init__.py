"""The rules. docs/rules.md states each under the number, such as T4, that the code cites.

A rule is a generator: it takes the table and a command, and yields events. Each event is applied to the
state as it is yielded, so the lines after a `yield` see its effect. Every check comes before the first one.
"""
