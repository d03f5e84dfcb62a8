#include "code/codes.h"

#include "code/relocated.h"
#include "vm/shapes.h"

const char lp_wrapper_chunk_name[] = "=lineprof.wrap";

void lp_codes_start(lp_codes *codes, lp_chunks *chunks, lp_natives *natives,
                    const vm_global *global) {
  *codes = (lp_codes){.chunks = chunks, .natives = natives, .global = global};
  lp_map_start(&codes->bound, chunks->recorder);
  lp_map_start(&codes->relocated, chunks->recorder);
}

void lp_codes_free(lp_codes *codes) {
  lp_map_clear(&codes->bound);
  lp_map_clear(&codes->relocated);
}

void lp_cover(lineprof_abort *abort, const lp_code *code, int first, int last) {
  abort->start = code->function;
  abort->first_line = abort->last_line = lp_line_at(code, first);
  for (int at = first; at <= last; at++) {
    int line = lp_line_at(code, at);
    abort->first_line = line < abort->first_line ? line : abort->first_line;
    abort->last_line = line > abort->last_line ? line : abort->last_line;
  }
}

void lp_note_unfollowed(lineprof_recorder *recorder) {
  lineprof_add_loss(
      recorder, "Some calls of a function that span= names are missing. With "
                "the compiler on, it must be a Lua function that is loaded "
                "from source after recording starts. The hook engine sees "
                "any function.");
}

static void note_obstacles(const lp_codes *codes, const lp_code *code,
                           const vm_function *function) {
  lineprof_abort abort = {
      .function = code->function,
      .reason = "the compiler had given up on this code before recording "
                "began; record from the start to see why"};
  for (int at = -1; at < function->size; at++) {
    if (vm_is_blacklisted(function, at)) {
      vm_range range = vm_range_of_trace(function, at);
      lp_cover(&abort, code, range.first, range.last);
      lineprof_add_abort(codes->chunks->recorder, &abort, 0);
    }
  }
}

static void bind(lp_codes *codes, const vm_reader *reader,
                 const vm_function *function, lp_code *code) {
  vm_call call;
  if (code == NULL || !vm_read_call(reader, function->address, &call)) {
    return;
  }
  if (codes->is_sampled && lp_codes_find(codes, &call) == NULL) {
    if (!call.is_never_compiled) {
      note_obstacles(codes, code, function);
    }
    if (lineprof_is_span(code->function) &&
        (reader->copies || function->first_line == 0)) {
      lp_note_unfollowed(codes->chunks->recorder);
    }
  }
  if (function->first_line == LP_WRAPPER_LINE &&
      strcmp(function->source.bytes, lp_wrapper_chunk_name) == 0) {
    codes->wrapper = code;
  }
  lp_entry *entry = lp_map_put(&codes->bound, (uintptr_t)call.proto, 0, code);
  if (entry != NULL) {
    entry->numbers[1] = call.stamp;
  }
}

static void bind_tree(lp_codes *codes, const vm_reader *reader,
                      const vm_function *function, bool is_relocated) {
  bind(codes, reader, function,
       is_relocated ? lp_recall_relocated(&codes->relocated, function)
                    : lp_chunks_find(codes->chunks, function->address));
  for (int index = 0; index < function->child_count; index++) {
    bind_tree(codes, reader, &function->children[index], is_relocated);
  }
}

/* Any stripped function looks like a whole chunk, and would get its own name.
 */
static void add_stripped(lp_chunks *chunks, const vm_function *function) {
  lp_origin origin;
  lp_origin_name(&origin, &chunks->finder, function);
  lp_chunks_add_under(chunks,
                      lineprof_add_source(chunks->recorder, origin.name,
                                          origin.is_file, NULL, 0),
                      function, "(stripped)");
}

static void add_function(lp_codes *codes, const vm_reader *reader,
                         const vm_function *function, vm_text hint) {
  lp_chunks *chunks = codes->chunks;
  bool is_relocated = lp_seek_relocated(&codes->relocated, chunks, function) &&
                      lp_recall_relocated(&codes->relocated, function) != NULL;
  if (!is_relocated && vm_is_stripped(function)) {
    add_stripped(chunks, function);
  } else if (!is_relocated) {
    lp_chunks_add_read(chunks, function, hint, true);
  }
  bind_tree(codes, reader, function, is_relocated);
  lp_map_clear(&chunks->protos);
}

void lp_codes_add(lp_codes *codes, vm_reader *reader, const vm_proto *proto,
                  vm_text hint) {
  vm_function function;
  if (vm_read_tree(reader, proto, &function)) {
    add_function(codes, reader, &function, hint);
  }
  vm_release(reader);
}

const lp_code *lp_codes_get(lp_codes *codes, vm_reader *reader,
                            const vm_call *call) {
  const lp_code *code = lp_codes_find(codes, call);
  vm_call now;
  if (code == NULL && vm_read_call(reader, call->proto, &now) &&
      now.stamp == call->stamp) {
    lp_codes_add(codes, reader, call->proto, (vm_text){0});
    code = lp_codes_find(codes, call);
  }
  return code;
}

lineprof_function *lp_codes_add_native(lp_codes *codes, vm_reader *reader,
                                       const vm_call *call,
                                       const vm_call *caller) {
  vm_thread_view thread = {.global = codes->global};
  vm_frame_view frame = vm_view_of(call, caller);
  lineprof_function *row =
      lp_natives_add(codes->natives, reader, &thread, &frame);
  vm_release(reader);
  if (codes->is_sampled && lineprof_is_span(row)) {
    lp_note_unfollowed(codes->chunks->recorder);
  }
  return row;
}
