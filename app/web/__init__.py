"""The table in a browser, its JSON routes, and the replay as one file. No rule lives here."""
