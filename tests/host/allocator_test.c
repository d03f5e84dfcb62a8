/* A host's own allocator keeps its data, and sees every block. */
#include "fixture.h"

#include <stdlib.h>

enum { ROUNDS = 200 };

/* An allocator that counts what it passes on, as a sandbox's would. */
typedef struct meter {
  lua_Alloc next; /* NULL: the C library */
  void *next_data;
  int64_t bytes;
} meter;

static void *allocate(void *data, void *block, size_t old_size, size_t size) {
  meter *own = data;
  own->bytes += (int64_t)size - (int64_t)(block != NULL ? old_size : 0);
  if (own->next != NULL) {
    return own->next(own->next_data, block, old_size, size);
  }
  if (size == 0) {
    free(block);
    return NULL;
  }
  return realloc(block, size);
}

static int64_t heap_size(lua_State *state) {
  return (int64_t)lua_gc(state, LUA_GCCOUNT) * 1024 +
         lua_gc(state, LUA_GCCOUNTB);
}

static void assert_data_is(lua_State *state, const meter *expected) {
  void *data = NULL;
  lua_getallocf(state, &data);
  assert_ptr_equal(data, expected);
}

static void an_allocator_set_before_the_start(void **engine) {
  meter own = {0};
  lua_State *state = prepare(lua_newstate(allocate, &own));
  start(state, *engine, memory_option(*engine));
  work(state, ROUNDS);
  assert_data_is(state, &own);
  assert_int_equal(own.bytes, heap_size(state));
  stop_after(state, ROUNDS);
  assert_data_is(state, &own);
  assert_true(lua_getallocf(state, NULL) == allocate);
  lua_close(state);
  assert_int_equal(own.bytes, 0);
}

static void an_allocator_chained_after_the_start(void **engine) {
  meter first = {0};
  lua_State *state = prepare(lua_newstate(allocate, &first));
  start(state, *engine, memory_option(*engine));
  work(state, ROUNDS);
  meter chained = {.bytes = first.bytes};
  chained.next = lua_getallocf(state, &chained.next_data);
  lua_setallocf(state, allocate, &chained);
  work(state, ROUNDS);
  assert_data_is(state, &chained);
  stop_after(state, 2 * (int64_t)ROUNDS);

  /* The host still calls what it found, through another recording too. */
  work(state, ROUNDS);
  start(state, *engine, memory_option(*engine));
  work(state, ROUNDS);
  stop_after(state, ROUNDS);
  assert_data_is(state, &chained);
  assert_int_equal(chained.bytes, heap_size(state));
  lua_close(state);
  assert_int_equal(first.bytes, 0);
  assert_int_equal(chained.bytes, 0);
}

static void an_allocator_replaced_after_the_start(void **engine) {
  meter own = {0};
  lua_State *state = prepare(lua_newstate(allocate, &own));
  start(state, *engine, memory_option(*engine));
  work(state, ROUNDS);
  lua_setallocf(state, allocate, &own);
  work(state, ROUNDS);
  assert_data_is(state, &own);
  lineprof_profile *profile = lineprof_lua_stop(state, NULL);
  assert_non_null(profile);
  assert_true(profile->incomplete && reads_back(profile));
  lineprof_profile_free(profile);
  lua_close(state);
  assert_int_equal(own.bytes, 0);
}

static const char hoard[] =
    "dropped = {} for i = 1, 3e4 do dropped[i] = {} end\n"
    "kept = {} for i = 1, 1e5 do kept[i] = i end\n"
    "collectgarbage()\n"
    "dropped = nil";

static void *collect(void *state) {
  lua_gc(state, LUA_GCCOLLECT);
  return NULL;
}

static void blocks_that_another_thread_frees_are_not_live(void **engine) {
  lua_State *state = prepare(luaL_newstate());
  start(state, *engine, "live");
  run(state, hoard);
  join_thread(start_thread(collect, state));
  lineprof_profile *profile = lineprof_lua_stop(state, NULL);
  assert_in_range(live_bytes_of(profile, hoard, "dropped = {}"), 0, 10000);
  assert_in_range(live_bytes_of(profile, hoard, "kept = {}"), 1600000, 2200000);
  lineprof_profile_free(profile);
  lua_close(state);
}

static void *allocate_little(void *data, void *block, size_t old_size,
                             size_t size) {
  return size > 3000000 ? NULL : allocate(data, block, old_size, size);
}

static void a_block_that_cannot_grow_stays_live(void **engine) {
  static const char script[] =
      "kept = {} for i = 1, 1e5 do kept[i] = i end\n"
      "assert(not pcall(function() for i = 1, 1e6 do kept[i] = 0 end end))\n"
      "collectgarbage()";
  lua_State *state = prepare(lua_newstate(allocate_little, &(meter){0}));
  start(state, *engine, "live");
  run(state, script);
  lineprof_profile *profile = lineprof_lua_stop(state, NULL);
  assert_in_range(live_bytes_of(profile, script, "kept = {}"), 1600000,
                  2200000);
  lineprof_profile_free(profile);
  lua_close(state);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_ENGINE(blocks_that_another_thread_frees_are_not_live, "dispatch"),
      ON_ENGINE(blocks_that_another_thread_frees_are_not_live, "hook"),
      ON_ENGINE(a_block_that_cannot_grow_stays_live, "dispatch"),
      ON_ENGINE(a_block_that_cannot_grow_stays_live, "hook"),
      ON_EACH_ENGINE(an_allocator_set_before_the_start),
      ON_EACH_ENGINE(an_allocator_chained_after_the_start),
      ON_EACH_ENGINE(an_allocator_replaced_after_the_start)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
