/*
 * LP_FORWARD(name, pointer) defines a function as the one that a constant
 * pointer in another library points to, whatever its parameters are.
 */
#ifndef LINEPROF_OS_FORWARD_H
#define LINEPROF_OS_FORWARD_H

#include <limits.h> /* defines __GLIBC__, where that is so */

#define LP_DEFINE_JUMP(name, instructions)                                     \
  __asm__(".pushsection .text\n"                                               \
          ".balign 16\n"                                                       \
          ".globl " #name "\n"                                                 \
          ".type " #name ", %function\n" #name ":\n" instructions              \
          ".size " #name ", . - " #name "\n"                                   \
          ".popsection");

/*
 * musl's loader has no indirect functions, and GNU ld 2.40 fails on these ones
 * for arm64. Each jump starts with the mark that branch protection looks for,
 * and uses a register that holds no argument.
 */
#if defined __aarch64__
#define LP_FORWARD(name, pointer)                                              \
  LP_DEFINE_JUMP(name, "hint 34\n"                                             \
                       "adrp x16, :got:" #pointer "\n"                         \
                       "ldr x16, [x16, :got_lo12:" #pointer "]\n"              \
                       "ldr x16, [x16]\n"                                      \
                       "br x16\n")
#elif defined __x86_64__ && !defined __GLIBC__
#define LP_FORWARD(name, pointer)                                              \
  LP_DEFINE_JUMP(name, "endbr64\n"                                             \
                       "movq " #pointer "@GOTPCREL(%rip), %r11\n"              \
                       "jmp *(%r11)\n")
#else
/* The loader asks once, so a call costs what any call into a library does. */
#define LP_FORWARD(name, pointer)                                              \
  __attribute__((used)) static __typeof__(name) *find_##name(void) {           \
    return pointer;                                                            \
  }                                                                            \
  __typeof__(name)(name) __attribute__((ifunc("find_" #name)));
#endif

#endif
