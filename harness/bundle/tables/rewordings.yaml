# A report holds its standing, its flags' meanings and its metrics' notes, and `verify` checks them word for word.
# When you reword one that has been released, add {earlier: ..., later: ...} at the end, so that earlier reports verify.
[]
