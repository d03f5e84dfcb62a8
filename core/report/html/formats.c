#include "report/format.h"

const lp_format lp_html_formats[] = {{0}};
