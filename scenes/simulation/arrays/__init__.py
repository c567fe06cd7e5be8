"""The fast path: a closing initiative and fight, for many runs at once.

What each face comes to is asked of the rule set (`trees`, `fight_tables`). Only the order of turns and the
choice of target are written again, and the tests hold them to the ordinary rules run by run.
"""
