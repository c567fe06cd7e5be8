"""The one place that knows which steps stand, and what voids and corrections have made of each."""
