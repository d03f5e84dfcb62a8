# The tests of the host for LuaJIT.
