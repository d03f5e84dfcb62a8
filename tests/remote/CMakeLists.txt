# The tests of `lineprof attach` and `lineprof top`.
