/* usage: runners [PLUG-IN SCRIPT]... No plug-in sees another's symbols. */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **values) {
  int status = 0;
  for (int index = 1; status == 0 && index + 1 < count; index += 2) {
    int (*run)(const char *path) = NULL;
    void *plugin = dlopen(values[index], RTLD_NOW | RTLD_LOCAL);
    if (plugin != NULL) {
      *(void **)&run = dlsym(plugin, "run_script");
    }
    if (run == NULL) {
      fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
    status = run(values[index + 1]);
  }
  return status;
}
