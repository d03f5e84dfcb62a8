# Merging and comparing profiles. It is a library so that tests can link it.
add_library(
  lineprof_compare OBJECT
  compare/align.c compare/catalog.c compare/change_tables.c compare/changes.c
  compare/compiled.c compare/diff.c compare/losses.c compare/match.c
  compare/match_sources.c
  compare/memory_changes.c compare/since.c
  compare/merge.c compare/merge_calls.c compare/merge_code.c compare/pairing.c
  compare/merge_spans.c compare/span_changes.c
  compare/runtimes.c compare/subsequence.c)
lineprof_configure(lineprof_compare)
target_include_directories(lineprof_compare PUBLIC .)
