/* One frame of `top`: the hottest lines and functions, cut to the screen. */
#ifndef LINEPROF_CLI_BOARD_H
#define LINEPROF_CLI_BOARD_H

#include "cli/screen.h"
#include "cli/trend.h"

/* `remark` is a row under the heading, or NULL. */
bool lp_draw_board(lp_screen *screen, lp_trend *trend,
                   const lineprof_profile *profile, const char *remark,
                   lineprof_error *error);

#endif
