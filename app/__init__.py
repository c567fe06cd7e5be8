"""The command line, the narration, the browser table and the importers. No rules live here."""
