target_sources(
  lineprof_runtime
  PRIVATE record/bulk.c
          record/calibration.c
          record/clock.c
          record/code.c
          record/command.c
          record/destination.c
          record/events.c
          record/files.c
          record/intervals.c
          record/options.c
          record/paths.c
          record/process.c
          record/punctual.c
          record/recorder.c
          record/sampler.c
          record/session.c
          record/signals.c
          record/snapshot.c
          record/stacks.c
          record/ticker.c
          record/timer.c)
lineprof_inline_across(record/events.c record/intervals.c)
