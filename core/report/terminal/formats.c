#include "report/format.h"

const lp_format lp_terminal_formats[] = {{0}};
