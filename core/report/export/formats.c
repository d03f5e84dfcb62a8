#include "report/format.h"

const lp_format lp_export_formats[] = {{0}};
