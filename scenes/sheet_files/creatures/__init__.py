"""Creatures for games like `5e`, in the JSON of the 5e-bits database.

That file's data is often wrong where its prose is right, and lists dice that the prose makes conditional.
So `prose` reads an action first, and the data fills in only what that leaves unsaid.
"""
