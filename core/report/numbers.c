#include "report/numbers.h"

#include <stdio.h>

/* Formats `steps` with its last `decimals` digits after the point. */
static lp_cell format_fixed(const char *prefix, uint64_t steps, int decimals,
                            const char *suffix) {
  char digits[32];
  char *start = digits + sizeof digits - 1;
  *start = '\0';
  for (int place = -decimals; place <= 0 || steps > 0; place++) {
    if (place == 0 && decimals > 0) {
      *--start = '.';
    } else if (place > 0 && place % 3 == 0) {
      *--start = ',';
    }
    *--start = (char)('0' + steps % 10);
    steps /= 10;
  }
  lp_cell cell;
  snprintf(cell.text, sizeof cell.text, "%.1s%s%.5s", prefix, start, suffix);
  return cell;
}

/* Gives three digits, in the first of the units that needs no more. */
static lp_cell format_scaled(const char *prefix, double value, double base,
                             const char *const *units) {
  for (; value >= 999.5 && units[1] != NULL; units++) {
    value /= base;
  }
  int decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
  double scale = decimals == 2 ? 100 : decimals == 1 ? 10 : 1;
  return format_fixed(prefix, (uint64_t)(value * scale + 0.5), decimals,
                      *units);
}

lp_time_unit lp_time_unit_for(int64_t run_ns) {
  if (run_ns < 1000000) {
    return (lp_time_unit){"us", 10, 2};
  }
  if (run_ns < 100000000) {
    return (lp_time_unit){"ms", 1000, 3};
  }
  return run_ns < 10000000000 ? (lp_time_unit){"ms", 10000, 2}
                              : (lp_time_unit){"s", 1000000, 3};
}

lp_cell lp_format_count(int64_t count) {
  return format_fixed("", (uint64_t)count, 0, "");
}

lp_cell lp_format_time(int64_t ns, lp_time_unit unit) {
  uint64_t step = (uint64_t)unit.step_ns;
  uint64_t steps = ((uint64_t)ns + step / 2) / step;
  return steps == 0 && ns > 0 ? format_fixed("<", 1, unit.decimals, "")
                              : format_fixed("", steps, unit.decimals, "");
}

lp_cell lp_format_per_event(int64_t ns, int64_t count) {
  static const char *const units[] = {" ns", " us", " ms", " s", NULL};
  return format_scaled("", (double)ns / (double)count, 1000, units);
}

lp_cell lp_format_duration(int64_t ns) {
  return ns == 0 ? (lp_cell){"0 ms"} : lp_format_per_event(ns, 1);
}

lp_cell lp_format_bytes(int64_t bytes) {
  static const char *const units[] = {" B",   " KiB", " MiB", " GiB",
                                      " TiB", " PiB", " EiB", NULL};
  const char *sign = bytes < 0 ? "-" : "";
  uint64_t size = bytes < 0 ? 0 - (uint64_t)bytes : (uint64_t)bytes;
  return size < 1000 ? format_fixed(sign, size, 0, *units)
                     : format_scaled(sign, (double)size, 1024, units);
}

lp_cell lp_format_percent(int64_t part, int64_t whole) {
  double share = part < whole ? (double)part / (double)whole : part > 0;
  uint64_t tenths = (uint64_t)(share * 1000 + 0.5);
  return tenths == 0 && part > 0 ? format_fixed("<", 1, 1, "%")
                                 : format_fixed("", tenths, 1, "%");
}

lp_cell lp_format_change(int64_t change, lp_cell (*format)(int64_t)) {
  lp_cell cell = {"0"};
  if (change != 0) {
    snprintf(cell.text, sizeof cell.text, "%c%.38s", change < 0 ? '-' : '+',
             format(change < 0 ? -change : change).text);
  }
  return cell;
}

const char *lp_plural(int64_t count) { return count == 1 ? "" : "s"; }
