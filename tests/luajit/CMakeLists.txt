# LuaJIT's own specs, and those of the Lua host that hold for it too. They use
# the support and the C modules of tests/lua.
if(NOT TARGET lineprof_modulejit OR NOT TARGET test_native5.1)
  return()
endif()
find_program(LINEPROF_LUAJIT luajit DOC "The LuaJIT that the tests run")
if(NOT LINEPROF_LUAJIT)
  lineprof_add_missing_test(luajit "luajit, which scripts/test installs")
  return()
endif()

set(shared endings fork signals snapshots spans wrap)
list(TRANSFORM shared REPLACE "(.+)"
     "${PROJECT_SOURCE_DIR}/tests/lua/spec/\\1_spec.lua")
file(GLOB_RECURSE specs CONFIGURE_DEPENDS *_spec.lua)
set(stock_lua "${LINEPROF_LUAJIT}")
foreach(spec IN LISTS shared specs)
  lineprof_add_spec("${spec}" 5.1 jit)
  string(REGEX REPLACE ".*/(.*)_spec.lua$" "luajit.\\1" name "${spec}")
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
               "TEST_LUAJIT=${LINEPROF_LUAJIT}")
  set_tests_properties(${name} PROPERTIES WORKING_DIRECTORY
                       "${PROJECT_SOURCE_DIR}/tests/lua")
  # The shared ones that mostly wait need not run again under a sanitizer.
  if(spec MATCHES "/(heavy/[^/]*|(signals|snapshots|spans)_spec.lua)$")
    set_tests_properties(${name} PROPERTIES LABELS heavy)
  endif()
endforeach()

# Debian has LuaJIT's library beside its interpreter, under this name only.
find_library(LINEPROF_LUAJIT_LIBRARY NAMES libluajit-5.1.so.2 luajit-5.1)
if(NOT LINEPROF_LUAJIT_LIBRARY)
  lineprof_add_missing_test(luajit_library "LuaJIT's shared library")
  return()
endif()
get_property(headers GLOBAL PROPERTY lineprof_lua_headers_5.1)
add_executable(luajit_embedder embedder.c)
lineprof_configure(luajit_embedder)
target_include_directories(luajit_embedder SYSTEM PRIVATE ${headers})
target_link_libraries(luajit_embedder PRIVATE lineprof_luajit
                      "${LINEPROF_LUAJIT_LIBRARY}" Threads::Threads)
set_target_properties(luajit_embedder PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      "${CMAKE_CURRENT_BINARY_DIR}")
