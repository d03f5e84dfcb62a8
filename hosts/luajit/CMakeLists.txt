# The host for LuaJIT.
