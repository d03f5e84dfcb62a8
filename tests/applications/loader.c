/* An application that has Lua only through a plug-in, its first argument. */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **values) {
  if (count < 2) {
    return 0;
  }
  int (*perform)(char **words) = NULL;
  void *plugin = dlopen(values[1], RTLD_NOW | RTLD_LOCAL);
  if (plugin != NULL) {
    *(void **)&perform = dlsym(plugin, "perform_actions");
  }
  if (perform == NULL) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  int status = perform(values + 2);
  dlclose(plugin);
  return status;
}
