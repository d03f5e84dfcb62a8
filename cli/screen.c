#include "cli/screen.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define TO_OTHER_SCREEN "\033[?1049h"
#define TO_FIRST_SCREEN "\033[?1049l"
#define HIDE_CURSOR "\033[?25l"
#define SHOW_CURSOR "\033[?25h"
#define GO_HOME "\033[H"
#define CLEAR_ROW "\033[K"
#define CLEAR_REST "\033[J"

enum { PLAIN_ROWS = 24, PLAIN_COLUMNS = 120, USUAL_COLUMNS = 80 };

void lp_screen_open(lp_screen *screen) {
  const char *kind = getenv("TERM");
  *screen = (lp_screen){.is_terminal = isatty(STDOUT_FILENO) &&
                                       !(kind && strcmp(kind, "dumb") == 0)};
  if (!screen->is_terminal) {
    return;
  }
  if (tcgetattr(STDIN_FILENO, &screen->settings) == 0) {
    struct termios direct = screen->settings;
    direct.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    direct.c_cc[VMIN] = 1;
    direct.c_cc[VTIME] = 0;
    screen->has_keys = tcsetattr(STDIN_FILENO, TCSANOW, &direct) == 0;
  }
  fputs(TO_OTHER_SCREEN HIDE_CURSOR, stdout);
}

void lp_screen_close(const lp_screen *screen) {
  if (screen->is_terminal) {
    fputs(SHOW_CURSOR TO_FIRST_SCREEN, stdout);
    fflush(stdout);
  }
  if (screen->has_keys) {
    tcsetattr(STDIN_FILENO, TCSANOW, &screen->settings);
  }
}

/* Terminals differ in what they do after the last column, so it stays empty. */
void lp_screen_begin(lp_screen *screen) {
  struct winsize size = {.ws_col = PLAIN_COLUMNS};
  if (screen->is_terminal) {
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    fputs(GO_HOME, stdout);
  }
  screen->rows = size.ws_row > 0 ? size.ws_row : PLAIN_ROWS;
  screen->columns = (size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS) - 1;
}

void lp_screen_end(const lp_screen *screen) {
  fputs(screen->is_terminal ? CLEAR_REST : "\n\n", stdout);
  fflush(stdout);
}

const char *lp_screen_newline(const lp_screen *screen) {
  return screen->is_terminal ? CLEAR_ROW "\n" : "\n";
}
