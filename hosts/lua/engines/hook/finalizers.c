#include "engines/hook/finalizers.h"

#include <string.h>

typedef struct search {
  lp_recording *recording;
  const vm_table *last; /* objects of one kind tend to come together */
} search;

static void mark_tree(lp_recording *recording, const vm_function *function) {
  lp_code *code = lp_code_of(recording, function->address, NULL);
  code->is_uncounted = true;
  if (code->size > 0) {
    lineprof_set_uncounted(code->function);
  }
  for (int index = 0; index < function->child_count; index++) {
    mark_tree(recording, &function->children[index]);
  }
}

static void mark(lp_recording *recording, const vm_proto *proto) {
  vm_reader reader = {.recorder = recording->recorder};
  vm_function function;
  if (lp_code_of(recording, proto, NULL)->is_uncounted) {
    return;
  }
  lineprof_session_lock(recording->session);
  if (vm_read_tree(&reader, proto, &function)) {
    mark_tree(recording, &function);
  }
  lineprof_add_note(recording->recorder,
                    "Lua hides __gc finalizers from hooks, so their runs, and "
                    "those of the functions that they call, are not measured. "
                    "The dispatch engine counts them.");
  vm_release(&reader);
  lineprof_session_unlock(recording->session);
}

static void visit(void *context, const vm_table *metatable) {
  search *self = context;
  vm_reader reader = {0};
  if (metatable == self->last) {
    return;
  }
  vm_fields fields = vm_list_fields(&reader, self->last = metatable);
  for (vm_field field; vm_next_field(&reader, &fields, &field);) {
    if (field.proto != NULL &&
        strcmp(vm_read_string(&reader, field.key).bytes, "__gc") == 0) {
      mark(self->recording, field.proto);
      return;
    }
  }
}

void lp_mark_finalizers(lp_recording *recording, size_t count) {
  vm_each_finalizable(recording->global, count, visit,
                      &(search){.recording = recording});
}
