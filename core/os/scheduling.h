/* Has the scheduler run the timer thread when it is due. */
#ifndef LINEPROF_OS_SCHEDULING_H
#define LINEPROF_OS_SCHEDULING_H

/* It affects only the calling thread, and not its share of the processor. */
void lp_make_punctual(void);

#endif
