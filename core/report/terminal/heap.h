/* The summary of garbage collection and memory that ends the call tree. */
#ifndef LINEPROF_REPORT_TERMINAL_HEAP_H
#define LINEPROF_REPORT_TERMINAL_HEAP_H

#include "report/report.h"

/* Writes each with the lines most to blame, or else how to measure it. */
void lp_put_heap(lp_report *report);

#endif
