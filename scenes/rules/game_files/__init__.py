"""Games that are written as files (G1-G8): what a file may say, and the rule set that it makes."""
