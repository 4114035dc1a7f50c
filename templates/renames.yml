# Installed files that have moved, as `old path: new path`. An upgrade carries the user's edits
# across. Entries stay for good, since a workspace may skip any number of revisions.
