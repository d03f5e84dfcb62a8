#include "report/format.h"
#include "report/html/html.h"

const lp_format lp_html_formats[] = {
    {"html", "one page for a browser: tables, source and a flame graph",
     lp_write_html, false},
    {0},
};
