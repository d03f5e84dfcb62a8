# Merging and comparing profiles.
