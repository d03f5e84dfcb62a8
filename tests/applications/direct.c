/* An application that links its Lua itself. */
#include "actions.h"

int main(int count, char **values) {
  return count > 0 ? perform_actions(values + 1) : 1;
}
