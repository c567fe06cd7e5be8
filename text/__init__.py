"""Names, messages and keywords in every language. Nothing here knows what a scene is."""
