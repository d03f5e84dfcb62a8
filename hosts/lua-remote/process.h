/* One process that is being watched, as the readers of a version see it. */
#ifndef LINEPROF_REMOTE_PROCESS_H
#define LINEPROF_REMOTE_PROCESS_H

#include "survey.h"
#include "system/files.h"
#include "system/memory.h"
#include "texts.h"
#include "version/version.h"

/* What all the processes of one recording share. */
typedef struct remote_commons {
  lineprof_recorder *recorder;
  remote_cache *cache;
  remote_survey survey;
  remote_texts texts;
} remote_commons;

typedef struct remote_process {
  long id;
  remote_task task; /* a living thread, through which it is read */
  remote_commons *commons;
  remote_life life;
  remote_maps maps;
  uint64_t code_stamp; /* changes with the files of machine code that it has */
  remote_finding finding;
  lp_map natives;
  remote_target target;
  char first_directory[PATH_MAX];
} remote_process;

/* It must not move afterwards. It sets errno if it fails. */
bool remote_process_open(remote_process *process, long id,
                         remote_commons *commons);
void remote_process_close(remote_process *process);

/* Reads its mappings again, and finds out which Lua they hold. */
void remote_process_survey(remote_process *process);

/* The file at that address if it holds a Lua, and else an empty place. */
remote_place remote_lua_at(const remote_process *process, uintptr_t address);

#endif
