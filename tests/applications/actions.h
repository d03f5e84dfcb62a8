/* What the test applications do, which their arguments spell out. */
#ifndef LINEPROF_TESTS_ACTIONS_H
#define LINEPROF_TESTS_ACTIONS_H

/* Takes pairs of words up to a NULL, and returns an exit status. */
__attribute__((visibility("default"))) int perform_actions(char **words);

#endif
