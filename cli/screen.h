/* Standard output as a screen that is drawn again and again. */
#ifndef LINEPROF_CLI_SCREEN_H
#define LINEPROF_CLI_SCREEN_H

#include <lineprof/lineprof.h>

#include <termios.h>

typedef struct lp_screen {
  bool is_terminal; /* if not, frames follow one another */
  bool has_keys;    /* standard input gives each key at once */
  int rows;
  int columns;
  struct termios settings; /* as they were */
} lp_screen;

/* Takes the terminal over, if there is one. */
void lp_screen_open(lp_screen *screen);

/* Leaves it as it was found. */
void lp_screen_close(const lp_screen *screen);

/* Each frame stands between these. The first sets the size. */
void lp_screen_begin(lp_screen *screen);
void lp_screen_end(const lp_screen *screen);

/* What goes between two rows of a frame. */
const char *lp_screen_newline(const lp_screen *screen);

#endif
