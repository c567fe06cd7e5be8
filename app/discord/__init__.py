"""The Discord bot: a thin adapter over `scenes/session/`, which can run beside `serve` on the same file.

Two rules keep secrets in. Every answer to a command or a button is private. All that a channel is sent goes
through its outbox, and is made from the public view of the log.
"""
