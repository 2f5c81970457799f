"""Reports, canned experiments and the files that they write."""
