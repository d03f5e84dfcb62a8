#include "engines/stock/stock.h"

#include "code/scratch.h"

/* Each thread that is read through a copy costs a system call. */
enum { MOST_COPIED = 1024 };

static const char find_library[] =
    "local thread = coroutine.create(function() end)\n"
    "debug.sethook(thread, print, 'l')\n"
    "return {debug.gethook, debug.sethook, coroutine.yield, thread}";

static bool learn_library(lp_stock *stock, lua_State *scratch) {
  if (!lp_scratch_run(scratch, find_library)) {
    return false;
  }
  for (int index = 1; index <= 4; index++) {
    lua_rawgeti(scratch, -index, index);
  }
  stock->get_hook = lua_tocfunction(scratch, -4);
  stock->set_hook = lua_tocfunction(scratch, -3);
  stock->yield = lua_tocfunction(scratch, -2);
  stock->lua_hook = lua_gethook(lua_tothread(scratch, -1));
  lua_pop(scratch, 5);
  return true;
}

static void note_stack(lp_stock *stock) {
  stock->stack = (uintptr_t)__builtin_frame_address(0);
}

lp_chain *lp_stock_find_chain(lp_stock *stock, const vm_reader *reader) {
  const lp_recording *recording = stock->recording;
  if (!reader->copies) {
    note_stack(stock);
  } else if (!lp_recording_has_state(recording)) {
    stock->chain.count = 0;
    return &stock->chain;
  }
  lp_find_chain(&stock->threads, reader, recording->global, recording->main,
                stock->stack, &stock->chain);
  return &stock->chain;
}

void lp_stock_poll(lp_stock *stock) {
  note_stack(stock);
  lp_heap_claim(&stock->recording->heap);
  lineprof_session_poll(stock->recording->session);
}

void lp_note_foreign_hook(lp_recording *recording) {
  lineprof_session_hold(recording->session);
  lineprof_add_loss(recording->recorder,
                    "Another debug hook (the program's, or Ctrl-C's) took over "
                    "for a while. Lines and calls under it were missed, and "
                    "their time is in (hidden by another hook) or in the call "
                    "that resumed them. The dispatch engine misses nothing.");
  lineprof_session_release(recording->session);
}

void lp_look_for_foreign_hooks(void *context) {
  lp_recording *recording = context;
  lp_stock *stock = lp_stock_of(recording);
  lp_threads *threads = &stock->threads;
  vm_reader reader = lp_reader_of(recording);
  bool found = false;
  lp_threads_lock(threads);
  for (size_t index = 0; index < threads->count && !found &&
                         (!reader.copies || index < MOST_COPIED);
       index++) {
    vm_thread_view thread;
    found = vm_read_thread(&reader, recording->global, threads->all[index],
                           &thread) &&
            lp_is_foreign(stock, thread.hook);
  }
  lp_threads_unlock(threads);
  if (found) {
    lp_note_foreign_hook(recording);
  }
}

static bool check_hook_is_free(lp_stock *stock, lineprof_error *error) {
  const lp_chain *chain = lp_stock_find_chain(stock, &(vm_reader){0});
  bool taken = vm_hook_of(stock->recording->main) != NULL;
  for (size_t index = 0; index < chain->count; index++) {
    taken |= vm_hook_of(chain->links[index].thread) != NULL;
  }
  return !taken ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "another tool's debug hook is set, and the %s engine "
                       "needs the hook; use the dispatch engine (`lineprof "
                       "run` or lineprof-lua), which leaves it free",
                       stock->recording->engine->host.engine.name);
}

static void proto_freed(void *recording, const vm_proto *proto) {
  lp_recording_forget(recording, proto);
}

bool lp_stock_start(lp_recording *recording, lua_Hook hook,
                    lp_heap_watcher watcher, lineprof_error *error) {
  lp_stock *stock = lp_stock_of(recording);
  stock->recording = recording;
  stock->hook = hook;
  watcher.proto_freed = proto_freed;
  lp_map_start(&stock->threads.places, recording->recorder);
  lp_threads_fill(&stock->threads, recording->main);
  if (!learn_library(stock, recording->scratch) ||
      lp_place_of(&stock->threads, recording->main) == NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
  }
  lp_look_for_foreign_hooks(recording);
  return check_hook_is_free(stock, error) &&
         lp_heap_start(&recording->heap, watcher, recording, error);
}

void lp_stock_stop(lp_stock *stock) {
  for (size_t index = 0; index < stock->threads.count; index++) {
    if (vm_hook_of(stock->threads.all[index]) == stock->hook) {
      lua_sethook(stock->threads.all[index], NULL, 0, 0);
    }
  }
  lp_threads_free(&stock->threads);
}
