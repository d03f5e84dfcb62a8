/* Reading files and asking about paths. os/output.h writes them. */
#ifndef LINEPROF_OS_FILES_H
#define LINEPROF_OS_FILES_H

#include <lineprof/lineprof.h>

enum { LP_PATH_SIZE = 4096 };

/*
 * Like open, but the descriptor closes on exec and is none of 0, 1 and 2. A
 * program that has closed one of those still reads and writes it, or expects
 * its next file to get it.
 */
int lp_open(const char *path, int flags, unsigned mode);

/* The same for another descriptor of an open file. */
int lp_duplicate(int file);

/* The same for a stream to read. Like those two, it sets errno if it fails. */
FILE *lp_open_stream(const char *path);

/* Returns how many bytes it read from the file's start, or -1. */
int64_t lp_read_file(const char *path, char *bytes, size_t capacity);

/* These two give -1 for anything but a regular file. */
int64_t lp_file_size(const char *path);
int64_t lp_stream_size(FILE *stream);

bool lp_file_exists(const char *path);
bool lp_is_terminal(FILE *stream);

/* Changes whenever the path leads to other bytes. */
typedef struct lp_file_stamp {
  uint64_t device, inode, size, seconds, nanoseconds;
} lp_file_stamp;

lp_file_stamp lp_stamp_file(const char *path);

/* These two set errno if they fail. */
bool lp_real_path(const char *path, char resolved[LP_PATH_SIZE]);
bool lp_current_directory(char directory[LP_PATH_SIZE]);

#endif
