/* A gzipped protocol buffer, written a field at a time. */
#ifndef LINEPROF_REPORT_EXPORT_PROTOBUF_H
#define LINEPROF_REPORT_EXPORT_PROTOBUF_H

#include "base/sink.h"

#define ZLIB_CONST
#include <zlib.h>

enum { LP_LONGEST_VARINT = 10 };

/* An inner message or a packed list. Its maker provides enough room. */
typedef struct lp_message {
  unsigned char *bytes;
  size_t size;
} lp_message;

/* Fields are numbered below 16. */
void lp_add_varint(lp_message *message, int64_t value);
void lp_add_number(lp_message *message, int field, int64_t value);
void lp_add_message(lp_message *message, int field, lp_message inner);

typedef struct lp_protobuf {
  z_stream stream;
  lp_sink *sink;
} lp_protobuf;

/* Returns false when out of memory. Otherwise it must be closed. */
bool lp_protobuf_open(lp_protobuf *file, lp_sink *sink);
void lp_protobuf_close(lp_protobuf *file);

/* Each writes a field of the outermost message. */
void lp_protobuf_number(lp_protobuf *file, int field, int64_t value);
void lp_protobuf_bytes(lp_protobuf *file, int field, const void *bytes,
                       size_t size);

#endif
