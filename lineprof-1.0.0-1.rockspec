rockspec_format = "3.0"
package = "lineprof"
version = "1.0.0-1"

-- Only a source rock holds this archive. docs/install.md says how to make one.
source = { url = "file://lineprof-1.0.0.tar.gz" }

description = {
  summary = "A line profiler for Lua 5.1 to 5.5 and LuaJIT",
  detailed = [[
    Shows which lines of a script take the time, how often each ran, and what
    they called. The rock is the module, with the hook and sample engines.]],
  license = "MIT",
}

supported_platforms = { "linux" }
dependencies = { "lua >= 5.1, < 5.6" }
external_dependencies = { UTHASH = { header = "uthash.h" } }

build = {
  type = "command",
  build_command = [[sh packaging/rock.sh "$(PREFIX)" "$(LIBDIR)" \
    $(CC) $(CFLAGS) -I"$(LUA_INCDIR)" -I"$(UTHASH_INCDIR)"]],
}
